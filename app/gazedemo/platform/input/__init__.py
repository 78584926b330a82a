"""The input drivers of `gazedemo.platform.system_input`: one module for each system."""
