"""The command handlers. Each module is imported only when its command runs.

A handler takes one parameter, `options`, annotated with a frozen dataclass whose field names are
destinations of the parser. An option that takes two values arrives as a tuple.
"""
