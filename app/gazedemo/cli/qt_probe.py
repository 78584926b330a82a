"""Starts Qt and prints its platform. `doctor` runs it as a process, which Qt may abort."""

from gazedemo.gui.application import create_application

if __name__ == "__main__":
    print(create_application().platformName())
