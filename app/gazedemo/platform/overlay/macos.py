"""The overlay window on macOS."""

from typing import override

import AppKit
import objc
import Quartz

from gazedemo.platform.overlay.window import NativeWindow

_COLLECTION_BEHAVIOUR = (
    AppKit.NSWindowCollectionBehaviorCanJoinAllSpaces
    | AppKit.NSWindowCollectionBehaviorFullScreenAuxiliary
    | AppKit.NSWindowCollectionBehaviorStationary
    | AppKit.NSWindowCollectionBehaviorIgnoresCycle
)


class MacosWindow(NativeWindow):
    """Stays above menus and the Dock, in every Space. `raise_` would activate the application."""

    @override
    def _keep_on_top(self) -> None:
        # Qt resets the level whenever it applies the window's flags.
        window = objc.objc_object(c_void_p=self._widget.winId()).window()
        level = Quartz.CGWindowLevelForKey(Quartz.kCGAssistiveTechHighWindowLevelKey)
        if window is not None and window.level() != level:
            window.setCollectionBehavior_(_COLLECTION_BEHAVIOUR)
            window.setLevel_(level)
