import socket
from contextlib import ExitStack, closing

import pytest

from pollenmon.clock import SystemClock
from pollenmon.drivers.contract import TrapContract
from pollenmon.drivers.errors import LinkError, NoSlidesError, TrapError
from pollenmon.drivers.registry import open_trap
from pollenmon.errors import ConfigurationError
from tests.drivers.modbus_controller import CHANGE, MAP, PUMP, TENTHS, Controller

COILS = {"pump": {"address": PUMP}, "change": {"address": CHANGE}}


@pytest.fixture
def connect():
    with ExitStack() as stack:

        def start(table=None, **habits):
            controller = stack.enter_context(closing(Controller(**habits)))
            trap = open_trap("modbus", controller.table | (table or {}), SystemClock())
            return controller, stack.enter_context(closing(trap))

        yield start


class TestModbus(TrapContract):
    @pytest.fixture(
        params=[{}, {"rtu": True}, {"clears_change": True}, {"clears_change": True, "table": COILS}],
        ids=["tcp", "rtu", "handshake", "coils"],
    )
    def trap(self, request, connect):
        return connect(**request.param)[1]


class TestFixedFlow(TrapContract):
    @pytest.fixture
    def trap(self):
        return open_trap("fixed_flow", {"flow_l_min": 16.7}, SystemClock())


@pytest.mark.parametrize("flow", [MAP["flow"], {"address": TENTHS, "type": "int16", "scale": 0.1}])
def test_the_flow_is_what_the_meter_measures(connect, flow):
    controller, trap = connect({"flow": flow})
    trap.set_pump(True)
    for measured, expected in ((9.3, 9.3), (-0.2, 0)):
        controller.flow = measured
        assert trap.flow_l_min() == pytest.approx(expected)


@pytest.mark.parametrize("measured", [10.0, 10.03, 9.7])
def test_a_wrong_word_order_is_an_error_and_not_a_stopped_pump(connect, measured):
    controller, trap = connect({"word_order": "little"})
    controller.flow = measured
    trap.set_pump(True)
    with pytest.raises(TrapError, match="word_order"):
        trap.flow_l_min()


def test_an_address_that_the_controller_lacks_is_named(connect):
    with pytest.raises(TrapError, match=r"trap\.flow: illegal address"):
        connect({"flow": {"address": 900}})[1].flow_l_min()


def test_each_change_is_made_once_and_gives_its_slot_until_no_slide_is_left(connect):
    controller, trap = connect()
    assert [trap.change_sample() for _ in range(5)] == [1, 2, 3, 4, 5]
    with pytest.raises(NoSlidesError):
        trap.change_sample()
    assert controller.changes == 5


@pytest.mark.parametrize(
    ("habits", "trouble", "message"),
    [
        ({}, "deaf", "did not start"),
        ({}, "jammed", "did not finish"),
        ({"clears_change": True}, "jammed", "not finish"),
    ],
)
def test_a_change_that_does_not_happen_is_an_error_and_is_withdrawn(connect, habits, trouble, message):
    controller, trap = connect({"change_timeout_s": 0.2}, **habits)
    setattr(controller, trouble, True)
    with pytest.raises(TrapError, match=message):
        trap.change_sample()
    assert not controller.asked


def test_the_changers_own_fault_is_passed_on(connect):
    controller, trap = connect()
    controller.fault = 17
    with pytest.raises(TrapError, match="fault 17"):
        trap.change_sample()


@pytest.mark.parametrize("rtu", [False, True])
def test_a_dropped_link_is_an_error_and_mends_itself(connect, rtu):
    controller, trap = connect(rtu=rtu)
    trap.set_pump(True)
    controller.stop()
    with pytest.raises(LinkError, match=str(controller.port)):
        trap.flow_l_min()
    controller.start()
    assert trap.flow_l_min() == 10


def test_a_controller_that_never_answers_times_out():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        link = {"host": "127.0.0.1", "port": silent.getsockname()[1], "timeout_s": 0.2}
        with closing(open_trap("modbus", MAP | link, SystemClock())) as trap, pytest.raises(LinkError):
            trap.flow_l_min()


def test_closing_stops_the_pump(connect):
    controller, trap = connect()
    trap.set_pump(True)
    trap.close()
    assert not controller.pumping


def test_the_link_must_be_named():
    with pytest.raises(ConfigurationError, match="either host"):
        open_trap("modbus", MAP, SystemClock())
