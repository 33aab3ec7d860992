import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from pivot_predict.cli.app import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the command in an empty folder, first writing `content` to log.csv."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, content=None):
        if content is not None:
            Path("log.csv").write_text(content, "utf-8")
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    return run


@pytest.fixture
def logs(run):
    """The logs that check --json gives."""

    def logs(*options, content=None, file="log.csv"):
        result = run("check", file, "--json", *options, content=content)
        assert result.exit_code in (0, 1), result.stderr
        return json.loads(result.stdout)["logs"]

    return logs
