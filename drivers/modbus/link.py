"""Reading and writing the register map."""

import importlib
from collections.abc import Callable

from pollenmon.drivers.errors import LinkError, TrapError
from pollenmon.drivers.modbus.settings import ModbusSettings, Register, Switch
from pollenmon.extras import needs_extra

with needs_extra("trap", "the Modbus trap"):
    importlib.import_module("serial")  # pymodbus would miss it only once an RTU client is built.
    from pymodbus import ModbusException
    from pymodbus.client import ModbusSerialClient, ModbusTcpClient
    from pymodbus.constants import ExcCodes
    from pymodbus.pdu import ModbusPdu, PDUexception

_REFUSALS = {code.value: code.name.lower().replace("_", " ") for code in ExcCodes}


def _client(settings: ModbusSettings) -> ModbusTcpClient | ModbusSerialClient:
    # No retries: a repeated write could change the sample twice.
    if settings.host:
        return ModbusTcpClient(settings.host, port=settings.port, timeout=settings.timeout_s, retries=0)
    return ModbusSerialClient(
        str(settings.serial_port),
        baudrate=settings.baudrate,
        parity=settings.parity,
        stopbits=settings.stopbits,
        timeout=settings.timeout_s,
        retries=0,
    )


class Link:
    """Connects when it is first used, and again after any failure."""

    def __init__(self, settings: ModbusSettings) -> None:
        self._settings, self._client = settings, _client(settings)

    def read(self, name: str, register: Register) -> float:
        client, table = self._client, register.table
        is_bit = table in ("coil", "discrete")
        count = 2 if register.type.endswith("32") and not is_bit else 1
        request = {
            "coil": client.read_coils,
            "discrete": client.read_discrete_inputs,
            "holding": client.read_holding_registers,
            "input": client.read_input_registers,
        }[table]
        answer = self._ask(name, lambda: request(register.address, count=count, device_id=self._settings.device_id))
        if len(answer.bits if is_bit else answer.registers) < count:
            raise TrapError(f"the controller's answer for trap.{name} is too short")
        if is_bit:
            return answer.bits[0] * register.scale + register.offset
        kind = client.DATATYPE[register.type.upper()]
        number = client.convert_from_registers(answer.registers[:count], kind, self._settings.word_order)
        assert isinstance(number, int | float)
        return number * register.scale + register.offset

    def write(self, name: str, switch: Switch, on: bool) -> None:
        value, unit = switch.on if on else switch.off, self._settings.device_id
        if switch.table == "coil":
            self._ask(name, lambda: self._client.write_coil(switch.address, bool(value), device_id=unit))
        else:
            self._ask(name, lambda: self._client.write_register(switch.address, value, device_id=unit))

    def _ask(self, name: str, request: Callable[[], ModbusPdu]) -> ModbusPdu:
        try:
            answer = request()
        except (ModbusException, OSError) as error:
            self.close()  # A late answer must not pass for the next request's.
            place = self._settings.serial_port or f"{self._settings.host}:{self._settings.port}"
            raise LinkError(f"no answer from the Modbus controller at {place}: {error}") from error
        if isinstance(answer, PDUexception):
            cause = _REFUSALS.get(answer.exception_code, answer.exception_code)
            raise TrapError(f"the controller refused trap.{name}: {cause}")
        return answer

    def close(self) -> None:
        self._client.close()
