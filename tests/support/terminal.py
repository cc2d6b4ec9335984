import json
from contextlib import chdir

from click.testing import CliRunner

from hypref_server.cli.main import main


def run(folder, *arguments, stdin=None):
    with chdir(folder):
        return CliRunner().invoke(
            main, [str(argument) for argument in arguments], stdin, catch_exceptions=False
        )


def run_json(folder, *arguments):
    result = run(folder, *arguments, "--format", "json")
    assert result.exit_code in (0, 1), result.stderr
    return json.loads(result.stdout)
