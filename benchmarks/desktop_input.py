"""Runs the benchmark in `gazebench.desktop_input`. See `--help`."""

from gazebench.desktop_input import main

if __name__ == "__main__":
    main()
