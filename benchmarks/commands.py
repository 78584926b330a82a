"""Runs the benchmark in `gazebench.commands`. See `--help`."""

from gazebench.commands import main

if __name__ == "__main__":
    main()
