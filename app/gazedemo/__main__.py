"""The entry point of `python -m gazedemo`."""

from gazedemo.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
