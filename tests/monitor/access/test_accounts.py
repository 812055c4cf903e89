from datetime import timedelta

import pytest

from pollenmon.errors import ConfigurationError, ConflictError, InputError
from pollenmon.monitor.access.accounts import Accounts
from pollenmon.monitor.access.attempts import IN_ALL, PER_CLIENT, WINDOW_S, LoginAttempts

DAY = timedelta(days=1)


def test_first_login_is_made_once_and_only_hashes_are_kept(tmp_path):
    accounts = Accounts(tmp_path)
    login = accounts.create_first_login()
    session = accounts.open_session(login.name, DAY)

    assert accounts.create_first_login() is None
    assert accounts.check_password(" Operator", login.password)
    assert not accounts.check_password("nobody", login.password)
    assert not any(secret in accounts.path.read_text() for secret in (login.password, login.token, session))
    assert accounts.path.stat().st_mode & 0o077 == 0


def test_new_password_ends_sessions_in_every_process(tmp_path):
    server, command = Accounts(tmp_path), Accounts(tmp_path)
    command.add_operator("night-shift", "the first password")
    session = server.open_session("night-shift", DAY)
    assert server.find("session", session).name == "night-shift"

    command.set_password("night-shift", "the second password")

    assert server.find("session", session) is None
    assert not server.check_password("night-shift", "the first password")


def test_secret_serves_only_as_its_own_kind_and_until_it_expires(tmp_path):
    accounts = Accounts(tmp_path)
    accounts.add_operator("operator")
    key = accounts.login_link("http://localhost").partition("key=")[2]

    assert accounts.find("link", key)
    assert accounts.find("token", key) is None
    assert accounts.find("session", accounts.open_session("operator", -DAY)) is None


def test_bad_names_passwords_and_files_are_refused_with_their_cause(tmp_path):
    accounts = Accounts(tmp_path)
    accounts.add_token("mirror")
    with pytest.raises(ConflictError, match="already"):
        accounts.add_token("Mirror")
    with pytest.raises(InputError, match="letters"):
        accounts.add_token("two words")
    with pytest.raises(InputError, match="10 to 200"):
        accounts.add_operator("operator", "short")
    accounts.path.write_text("{")
    with pytest.raises(ConfigurationError, match="damaged"):
        accounts.tokens()


def test_attempts_are_limited_for_a_client_and_in_all_until_they_age():
    now_s = 0.0
    attempts = LoginAttempts(lambda: now_s)
    assert [attempts.begin("a", "operator") for _ in range(PER_CLIENT + 1)] == [0] * PER_CLIENT + [WINDOW_S]
    attempts.succeeded("a", "someone else")
    assert attempts.begin("a", "operator") > 0

    allowed = [attempts.begin(f"client {number}", "operator") == 0 for number in range(IN_ALL)]
    assert sum(allowed) == IN_ALL - PER_CLIENT

    now_s = WINDOW_S + 1
    assert attempts.begin("a", "operator") == 0
