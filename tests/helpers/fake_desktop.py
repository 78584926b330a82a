"""The state of a fake desktop, which each system's fake API changes."""

from dataclasses import dataclass, field

US_LAYOUT = "us"
RUSSIAN_LAYOUT = "ru"


@dataclass
class FakeDesktop:
    """What the program with the focus has received."""

    position: tuple[float, float] = (0, 0)
    is_locked: bool = False
    layout: str = US_LAYOUT
    button_events: list = field(default_factory=list)  # (button name, is_pressed, position)
    scrolled_line_count: int = 0  # upwards; a wheel notch is three lines
    text: str = ""
    shortcuts: list = field(default_factory=list)  # such as "ctrl+z" or "left"
    held_keys: set = field(default_factory=set)

    def receive_button(self, name, is_pressed):
        self.button_events.append((name, is_pressed, self.position))

    def receive_shortcut(self, key, modifiers):
        self.shortcuts.append("+".join([*sorted(modifiers), key]))
