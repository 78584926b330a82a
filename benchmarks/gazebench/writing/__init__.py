"""A simulated user who writes with the released keyboard and with the present one."""
