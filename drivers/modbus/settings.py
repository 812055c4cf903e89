"""The table of a Modbus trap in the configuration: the link, and the register map."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pollenmon.drivers.registry import Driver
from pollenmon.section import Section

Address = Annotated[int, Field(ge=0, le=65535, description="From 0, as on the wire: 40001 is holding 0.", examples=[0])]
Word = Annotated[int, Field(ge=0, le=65535)]


class Switch(Section):
    """A coil or a register that the station writes."""

    table: Literal["coil", "holding"] = Field("coil", description="coil or holding.")
    address: Address
    on: Word = Field(1, description="What switches it on.")
    off: Word = Field(0, description="What switches it off.")


class Register(Section):
    """A bit or a number that the station reads."""

    table: Literal["coil", "discrete", "holding", "input"] = Field(
        "input", description="coil, discrete, holding or input."
    )
    address: Address
    type: Literal["uint16", "int16", "uint32", "int32", "float32"] = Field(
        "uint16", description="uint16, int16, uint32, int32 or float32."
    )
    scale: float = Field(1.0, description="The value is the register times this, plus the offset.")
    offset: float = Field(0.0, description="Added after scaling.")


class ModbusSettings(Section):
    """A trap's controller. Give `host` for Modbus TCP, or `serial_port` for RTU. `flow` is in L/min."""

    host: str | None = Field(None, min_length=1, description="Its name or address.", examples=["trap.local"])
    port: int = Field(502, ge=1, le=65535, description="Its TCP port.")
    serial_port: str | None = Field(
        None,
        min_length=1,
        description="A device, or socket://HOST:PORT for a serial gateway.",
        examples=["/dev/ttyUSB0"],
    )
    baudrate: int = Field(19200, gt=0, description="Of the serial line.")
    parity: Literal["N", "E", "O"] = Field("E", description="N, E or O.")
    stopbits: Literal[1, 2] = Field(1, description="1 or 2.")
    device_id: int = Field(1, ge=1, le=255, description="The controller's unit number.")
    word_order: Literal["big", "little"] = Field("big", description="Of 32-bit values: big has the high word first.")
    timeout_s: float = Field(2.0, gt=0, le=60, description="For each answer.")
    change_timeout_s: float = Field(60.0, gt=0, le=900, description="For a whole sample change.")
    max_flow_l_min: float = Field(100.0, gt=0, description="A higher reading is an error, not a flow.")
    pump: Switch
    flow: Register
    change: Switch
    changer_busy: Register | None = Field(
        None, description="Not zero while it moves. Without this, the controller switches `change` off when it is done."
    )
    changer_fault: Register | None = Field(None, description="Not zero after a change that failed.")
    slides_left: Register | None = Field(None, description="The fresh slides in the magazine.")
    slot: Register | None = Field(None, description="After a change, the exposed slide's place in the magazine.")

    @model_validator(mode="after")
    def _one_link(self) -> Self:
        if (self.host is None) == (self.serial_port is None):
            raise ValueError("give either host, for Modbus TCP, or serial_port, for RTU")
        return self


DRIVER = Driver(ModbusSettings, "pollenmon.drivers.modbus.trap:ModbusTrap")
