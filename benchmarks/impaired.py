"""Runs the benchmark in `gazebench.impaired`. See `--help`."""

from gazebench.impaired import main

if __name__ == "__main__":
    main()
