import sys

from pollenmon.api.cli.output import print_table


def test_a_cell_stays_text_and_none_is_a_dash(capsys):
    print_table(("name", "n"), [("[red]\x1b[2J", None), ("b", 12)])
    assert capsys.readouterr().out.splitlines() == ["name       n", "─────────  ──", "[red] [2J  –", "b          12"]


def test_a_terminal_gets_long_cells_folded_and_a_pipe_does_not(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    for is_terminal, lines in ((False, 3), (True, 5)):
        monkeypatch.setattr(sys.stdout, "isatty", lambda answer=is_terminal: answer)
        print_table(("code", "advice"), [("lamp", "word " * 20)])
        printed = capsys.readouterr().out
        assert (printed.count("\n"), printed.count("word")) == (lines, 20)
