"""A trap's controller on pymodbus's simulator, on loopback."""

import asyncio
import struct
import threading

from pymodbus import FramerType
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

PUMP, CHANGE, FLOW, BUSY, SLIDES, SLOT, FAULT, TENTHS = 0, 1, 2, 4, 5, 6, 7, 8
MAP = {
    "pump": {"table": "holding", "address": PUMP},
    "change": {"table": "holding", "address": CHANGE},
    "flow": {"address": FLOW, "type": "float32"},
    "changer_busy": {"address": BUSY},
    "changer_fault": {"address": FAULT},
    "slides_left": {"address": SLIDES},
    "slot": {"address": SLOT},
}
_COIL_CODES = (1, 5)


class Controller:
    """Its changer moves one step for each request, so that no test depends on time."""

    def __init__(self, rtu=False, clears_change=False):
        self.rtu, self.clears_change, self.port = rtu, clears_change, 0
        self.flow, self.slides, self.changes, self.fault = 10.0, 5, 0, 0
        self.pumping = self.asked = self.jammed = self.deaf = False
        self._steps_left = 0
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.start()

    @property
    def table(self):
        link = (
            {"serial_port": f"socket://127.0.0.1:{self.port}"} if self.rtu else {"host": "127.0.0.1", "port": self.port}
        )
        return link | MAP | {"timeout_s": 10} | ({"changer_busy": None} if self.clears_change else {})

    def start(self):
        asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()

    def stop(self):
        asyncio.run_coroutine_threadsafe(self._server.shutdown(), self._loop).result()

    def close(self):
        self.stop()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _listen(self):
        bits, words = ({"count": 16, "datatype": kind} for kind in (DataType.BITS, DataType.REGISTERS))
        blocks = tuple(
            [SimData(0, **block)] for block in (bits | {"values": False}, bits | {"values": False}, words, words)
        )
        framer = FramerType.RTU if self.rtu else FramerType.SOCKET
        device = SimDevice(1, blocks, action=self._act)
        self._server = ModbusTcpServer(device, framer=framer, address=("127.0.0.1", self.port))
        await self._server.serve_forever(background=True)
        self.port = self._server.transport.sockets[0].getsockname()[1]

    async def _act(self, code, first, address, count, registers, written):
        if written and address == PUMP:
            self.pumping = bool(written[0])
        elif written and address == CHANGE:
            if written[0] and not self.asked and not self.deaf:
                self._steps_left = 4
            self.asked = bool(written[0])
        self._move()
        if code in _COIL_CODES:
            registers[0] = self.pumping | self.asked << 1
        else:
            flow = self.flow * self.pumping
            words = struct.unpack(">2H", struct.pack(">f", flow))
            busy, tenths = int(self._steps_left > 0), round(10 * flow) % 2**16
            registers[:9] = [
                int(self.pumping),
                int(self.asked),
                *words,
                busy,
                self.slides,
                self.changes,
                self.fault,
                tenths,
            ]

    def _move(self):
        if self._steps_left and not self.jammed:
            self._steps_left -= 1
            if not self._steps_left:
                self.slides, self.changes = self.slides - 1, self.changes + 1
                self.asked = self.asked and not self.clears_change
