from pollenmon.api.cli.user import user_name


def test_an_id_without_an_account_still_has_a_name(monkeypatch):
    for variable in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr("os.getuid", lambda: 1_987_654)
    assert user_name() == "uid 1987654"
