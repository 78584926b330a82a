"""Runs the benchmark in `gazebench.window`. See `--help`."""

from gazebench.window import main

if __name__ == "__main__":
    main()
