"""The light and dark themes. Blue and orange stay distinct under common colour blindness."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from gazedemo.settings import Theme


@dataclass(frozen=True)
class Colours:
    """The colours of one theme, as hexadecimal RGB."""

    background: str
    panel: str
    border: str
    text: str
    secondary_text: str
    accent: str  # also a confident gaze point
    warning: str  # also a gaze point that the gate rejects


DARK = Colours("#12161c", "#1d242e", "#39434f", "#e9edf2", "#a3aebb", "#56b4e9", "#e69f00")
LIGHT = Colours("#eef1f5", "#ffffff", "#c9d0d9", "#161b22", "#55606d", "#0068a3", "#a85400")
colours = DARK  # of the current theme


def apply_theme(theme: Theme) -> None:
    """Set `colours`, and the application's palette and style sheet."""
    global colours
    is_light = theme is Theme.LIGHT
    if theme is Theme.SYSTEM:
        is_light = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Light
    colours = LIGHT if is_light else DARK
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.setPalette(_create_palette(colours))
    style_sheet = _create_style_sheet(colours)
    if style_sheet != application.styleSheet():  # setting it restyles every widget
        application.setStyleSheet(style_sheet)


def apply_opacity(colour: str, opacity: float) -> QColor:
    """Return `colour` with an alpha of `opacity`, from 0 to 1."""
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def _create_palette(colours: Colours) -> QPalette:
    role_colours = {
        QPalette.ColorRole.WindowText: colours.text,
        QPalette.ColorRole.Text: colours.text,
        QPalette.ColorRole.ButtonText: colours.text,
        QPalette.ColorRole.Base: colours.panel,
        QPalette.ColorRole.AlternateBase: colours.panel,
        QPalette.ColorRole.Highlight: colours.accent,
        QPalette.ColorRole.Accent: colours.accent,
        QPalette.ColorRole.HighlightedText: colours.background,
        QPalette.ColorRole.PlaceholderText: colours.secondary_text,
    }
    palette = QPalette(QColor(colours.panel), QColor(colours.background))
    for role, colour in role_colours.items():
        palette.setColor(role, QColor(colour))
    return palette


def _create_style_sheet(colours: Colours) -> str:
    return f"""
    QWidget {{ font-size: 13px; }}
    QLabel#title {{ font-size: 30px; font-weight: 600; }}
    QLabel#heading {{ font-size: 20px; font-weight: 600; }}
    QLabel#section {{ font-weight: 600; color: {colours.secondary_text}; }}
    QLabel#hint {{ color: {colours.secondary_text}; }}
    QLabel#notice {{ color: {colours.warning}; }}
    QLabel#lead {{ font-size: 16px; }}
    QFrame#bar {{ background: {colours.panel}; }}
    QProgressBar#countdown {{ background: {colours.border}; border: none; border-radius: 4px; }}
    QProgressBar#countdown::chunk {{ background: {colours.accent}; border-radius: 4px; }}
    QScrollArea {{ border: none; }}
    QPushButton {{
        background: {colours.border};
        border: 2px solid transparent;
        border-radius: 6px;
        padding: 6px 12px;
    }}
    QPushButton#main, QPushButton:checked {{
        color: {colours.background};
        background: {colours.accent};
        font-weight: 600;
    }}
    QPushButton#tab {{ background: transparent; }}
    QPushButton#tab:checked {{ background: {colours.background}; }}
    QPushButton#cell {{
        background: {colours.panel};
        border-color: {colours.border};
        border-radius: 12px;
        font-size: 24px;
        padding: 0;
    }}
    QPushButton#cell[highlighted="true"] {{
        color: {colours.background};
        background: {colours.text};
    }}
    QPushButton#cell:checked {{ background: {colours.accent}; border-color: {colours.accent}; }}
    QPushButton:focus, QPushButton#cell:focus {{ border-color: {colours.text}; }}
    QPushButton:hover {{ border-color: {colours.secondary_text}; }}
    QPushButton:disabled, QPushButton#main:disabled {{
        color: {colours.secondary_text};
        background: transparent;
        border-color: {colours.border};
    }}
    QLineEdit, QComboBox, QSpinBox {{ min-height: 24px; }}
    QCheckBox::indicator, QListView::indicator {{
        width: 12px;
        height: 12px;
        border: 2px solid {colours.secondary_text};
        border-radius: 4px;
    }}
    QCheckBox::indicator:checked, QListView::indicator:checked {{ background: {colours.accent}; }}
    QCheckBox::indicator:focus {{ border-color: {colours.text}; }}
    QSlider::groove:horizontal {{ height: 6px; background: {colours.border}; border-radius: 3px; }}
    QSlider::sub-page:horizontal {{ background: {colours.accent}; border-radius: 3px; }}
    QSlider::handle:horizontal {{
        width: 18px;
        margin: -6px 0;
        background: {colours.secondary_text};
        border-radius: 9px;
    }}
    QSlider::handle:horizontal:focus {{ background: {colours.text}; }}
    """
