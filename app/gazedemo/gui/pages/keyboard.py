"""The Type tab: the gaze keyboard around an editable draft."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent, QPaintEvent, QResizeEvent, QShowEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from gazecore import Sample
from gazecore.geometry import Rect
from gazecore.interaction.writing import Keyboard, KeyboardLayout, KeyboardState, Letter
from gazedemo.controllers.writing import WritingController
from gazedemo.gui import drawing, keyboard_painter
from gazedemo.gui.coordinates import GazeMapper
from gazedemo.text import WRITING_HINT

_SAVE_DELAY_MS = 500  # after the last key of a physical keyboard
_NEIGHBOUR_SIZE_PX = (300, 60)  # the width of the status panel, and the height of the tabs


class KeyboardPage(QWidget):
    """Writes the draft by gaze, with the mouse, or with a physical keyboard."""

    close_requested = Signal()

    def __init__(self, map_gaze: GazeMapper, writing: WritingController) -> None:
        super().__init__()
        self.setAccessibleName("Keyboard")
        self.keyboard: Keyboard | None = None  # it loads when the page is first shown
        self.has_gaze = False  # if True, the gaze must not operate the buttons around the page
        self._map_gaze = map_gaze
        self._writing = writing
        self._state: KeyboardState | None = None
        self._save_timer = QTimer(self, singleShot=True, interval=_SAVE_DELAY_MS)
        self._save_timer.timeout.connect(writing.save_changes)
        self.text_edit = QPlainTextEdit(self, placeholderText=WRITING_HINT, tabChangesFocus=True)
        self.text_edit.setStyleSheet(f"font-size: {keyboard_painter.TEXT_FONT_PX}px")
        self.text_edit.setAccessibleName("Typed text")
        self.text_edit.textChanged.connect(self._read_text_edit)
        self.text_edit.cursorPositionChanged.connect(self._read_text_edit)
        writing.store_changed.connect(self._replace_keyboard)
        writing.synthesiser.speaking_changed.connect(self._show_keyboard)

    def process_sample(self, sample: Sample | None, accepts_gaze: bool) -> None:
        """Advance the keyboard. Without `accepts_gaze`, the frame counts as one without a face."""
        self.has_gaze = False
        if self.keyboard is None or not self.isVisible():
            return
        point = self._map_gaze(sample, self) if accepts_gaze else None
        t_s = sample.frame.t_s if sample else 0.0
        state = self.keyboard.update(point, t_s, sample is not None and sample.is_confident)
        self.has_gaze = point is not None and not state.selection.is_outside
        self._show_state(state)

    def showEvent(self, event: QShowEvent) -> None:
        if self.keyboard is None:
            self._replace_keyboard()
        self.text_edit.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        layout = self._create_layout()
        self.text_edit.setGeometry(keyboard_painter.map_key(layout.text_rect).toRect())
        if self.keyboard:
            self.keyboard.set_layout(layout)
            self._show_keyboard()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.keyboard is None or event.button() != Qt.MouseButton.LeftButton:
            return
        for key in self.keyboard.keys:
            is_hit = keyboard_painter.map_rect(key.rect).contains(event.position())
            if is_hit and not isinstance(key.face.action, Letter):
                self.keyboard.activate_key(key)
                self._show_keyboard()
                return

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._state:
            with drawing.create_painter(self) as painter:
                keyboard_painter.paint_keys(painter, self._state)

    def _create_layout(self) -> KeyboardLayout:
        width_px = max(self.width(), 1)
        height_px = max(self.height(), 1)
        panel_width_px, tab_height_px = _NEIGHBOUR_SIZE_PX
        tabs = Rect(0, -tab_height_px, width_px, tab_height_px)
        panel = Rect(width_px, 0, panel_width_px, height_px)
        bottom_px = self.mapTo(self.window(), self.rect().bottomLeft()).y()
        bar = Rect(0, height_px, width_px, self.window().height() - bottom_px)
        neighbours = (tabs, panel, bar) if bar.height >= tab_height_px else (tabs, panel)
        return KeyboardLayout(Rect(0, 0, width_px, height_px), neighbours)

    def _replace_keyboard(self) -> None:
        self.keyboard = None
        self._state = None
        if self.isVisible():
            document = self._writing.store.document
            self.keyboard = self._writing.create_keyboard(
                self._create_layout(), document, self.mapToGlobal
            )
            self._show_keyboard()

    def _show_keyboard(self) -> None:
        if self.keyboard:
            self._show_state(self.keyboard.state)

    def _show_state(self, state: KeyboardState) -> None:
        previous = self._state
        self._state = state
        if previous is None or (state.text, state.cursor) != (previous.text, previous.cursor):
            self._write_text_edit(state.text, state.cursor)
        if state != previous:
            self.text_edit.setVisible(not state.is_choice)
            self.update()
        if state.is_close_requested and self.keyboard:
            self.keyboard.is_close_requested = False
            self.close_requested.emit()

    def _write_text_edit(self, text: str, cursor_index: int) -> None:
        with QSignalBlocker(self.text_edit):
            self.text_edit.setPlainText(text)
            cursor = self.text_edit.textCursor()
            cursor.setPosition(len(text[:cursor_index].encode("utf-16-le", "surrogatepass")) // 2)
            self.text_edit.setTextCursor(cursor)

    def _read_text_edit(self) -> None:
        """Apply an edit of the physical keyboard or the mouse to the draft."""
        if self.keyboard is None:
            return
        cursor = self.text_edit.textCursor()
        cursor.clearSelection()
        cursor.movePosition(QTextCursor.MoveOperation.Start, QTextCursor.MoveMode.KeepAnchor)
        editor = self.keyboard.composer.editor
        editor.set_text(self.text_edit.toPlainText(), len(cursor.selectedText()))
        self.keyboard.reset_input()
        self._state = self.keyboard.state
        self._save_timer.start()
        self.update()
