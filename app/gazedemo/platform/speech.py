"""Text to speech through the operating system's own program."""

import math
import re
import sys
from dataclasses import dataclass

from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, Signal

_LIST_TIMEOUT_MS = 5000
_STOP_TIMEOUT_MS = 1000
_WINDOWS_DEFAULT_RATE_WPM = 175
_WINDOWS_PRELUDE = (
    "[Console]::InputEncoding = [Console]::OutputEncoding = [Text.Encoding]::UTF8; "
    "Add-Type -AssemblyName System.Speech; $s = New-Object Speech.Synthesis.SpeechSynthesizer; "
)
_WINDOWS_LIST_SCRIPT = (
    "$s.GetInstalledVoices() | % { $_.VoiceInfo.Culture.Name + ' ' + $_.VoiceInfo.Name }"
)
_WINDOWS_SPEAK_SCRIPT = (
    "if ($env:GAZEDEMO_VOICE) { $s.SelectVoice($env:GAZEDEMO_VOICE) }; "
    "$s.Rate = [int]$env:GAZEDEMO_RATE; $s.Speak([Console]::In.ReadToEnd())"
)


@dataclass(frozen=True)
class _Engine:
    """A speech program. `voice_pattern` matches one voice in the output of `list_arguments`."""

    program: str
    list_arguments: tuple[str, ...]
    voice_pattern: str
    speak_arguments: tuple[str, ...]
    rate_option: str = ""  # if empty, the voice and the rate are environment variables
    voice_suffixes: tuple[str, ...] = ("",)


_ENGINES = {
    "darwin": _Engine(
        "say", ("-v", "?"), r"^(?P<name>.+?) +(?P<language>[a-z]{2})_\w+ +#", (), "-r"
    ),
    "win32": _Engine(
        "powershell",
        ("-NoProfile", "-Command", _WINDOWS_PRELUDE + _WINDOWS_LIST_SCRIPT),
        r"^(?P<language>[a-z]{2})\S* (?P<name>[^\r\n]+)",
        ("-NoProfile", "-Command", _WINDOWS_PRELUDE + _WINDOWS_SPEAK_SCRIPT),
    ),
    "linux": _Engine(
        "espeak-ng",
        ("--voices",),
        r"^ *\d+ +(?P<language>[a-z]{2})\b\S* +\S+ +\S+ +\w+/(?P<name>\S+)",
        ("--stdin",),
        "-s",
        voice_suffixes=("", "+f3"),  # a female variant of each
    ),
}


class SpeechSynthesiser(QObject):
    """Speaks one text at a time. The text goes to standard input, so it is never a command."""

    failed = Signal(str)
    speaking_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._engine = _ENGINES.get(sys.platform, _ENGINES["linux"])
        self._voice_listing = ""
        self._process = QProcess(self)
        self._process.errorOccurred.connect(self._report_missing_program)
        self._process.finished.connect(self._check_exit_code)
        self._process.stateChanged.connect(self.speaking_changed)

    @property
    def program(self) -> str:
        """The name of this system's speech program."""
        return self._engine.program

    @property
    def is_speaking(self) -> bool:
        """Whether the speech program is running."""
        return self._process.state() != QProcess.ProcessState.NotRunning

    def list_voices(self, language_code: str) -> list[str]:
        """Return the installed voices for `language_code`. Only the first call runs a program."""
        engine = self._engine
        if not self._voice_listing:
            process = QProcess()
            process.start(engine.program, engine.list_arguments)
            process.waitForFinished(_LIST_TIMEOUT_MS)
            output = bytes(process.readAllStandardOutput().data())
            self._voice_listing = output.decode(errors="replace")
        matches = re.finditer(engine.voice_pattern, self._voice_listing, re.MULTILINE)
        names = sorted(match["name"] for match in matches if match["language"] == language_code)
        return [name + suffix for name in names for suffix in engine.voice_suffixes]

    def speak_text(self, text: str, voice: str, rate_wpm: int) -> None:
        """Interrupt any speech, and speak `text`. An empty `voice` selects the default one."""
        self.stop_speech()
        engine = self._engine
        arguments = list(engine.speak_arguments)
        if engine.rate_option:
            arguments += [engine.rate_option, str(rate_wpm), *(["-v", voice] if voice else [])]
        else:  # ten steps of Windows's rate are a factor of three
            rate_step = round(10 * math.log(rate_wpm / _WINDOWS_DEFAULT_RATE_WPM, 3))
            environment = QProcessEnvironment.systemEnvironment()
            environment.insert("GAZEDEMO_VOICE", voice)
            environment.insert("GAZEDEMO_RATE", str(rate_step))
            self._process.setProcessEnvironment(environment)
        self._process.start(engine.program, arguments)
        self._process.write(text.encode(errors="replace"))
        self._process.closeWriteChannel()

    def stop_speech(self) -> None:
        """Stop speaking at once."""
        if self.is_speaking:
            self._process.kill()
            self._process.waitForFinished(_STOP_TIMEOUT_MS)

    def _report_missing_program(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self.failed.emit(f"To speak, install {self._engine.program}.")

    def _check_exit_code(self, exit_code: int, status: QProcess.ExitStatus) -> None:
        if exit_code and status == QProcess.ExitStatus.NormalExit:  # `stop_speech` is a crash exit
            self.failed.emit(f"{self._engine.program} could not speak: check the sound output.")
