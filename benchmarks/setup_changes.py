"""Runs the benchmark in `gazebench.setup_changes`. See `--help`."""

from gazebench.setup_changes import main

if __name__ == "__main__":
    main()
