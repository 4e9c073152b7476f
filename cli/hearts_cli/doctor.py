"""`hearts doctor`."""

from __future__ import annotations

import typer

from hearts_cli import options


def doctor(as_json: options.AsJson = False) -> None:
    """Try each guarantee of the sandbox on this machine.

    It says how to mend what is missing, and then exits with 1. Until all hold, --sandbox and
    uploaded bots are refused.
    """
    import textwrap
    from dataclasses import asdict

    from hearts_cli import output
    from hearts_referee.sandbox.verdict import examine

    checks = examine(output.tell)
    passed = all(check.passed for check in checks)
    if as_json:
        output.print_json({"passed": passed, "checks": [asdict(check) for check in checks]})
    else:
        for check in checks:
            print(f"{'ok' if check.passed else 'FAILED':8}{check.name}")
            if check.advice:
                print(textwrap.indent(check.advice, " " * 8))
        print("\nThe sandbox is ready." if passed else "\nThe sandbox cannot be used here yet.")
    if not passed:
        raise typer.Exit(1)
