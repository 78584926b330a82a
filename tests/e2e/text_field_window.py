"""Another program: a full-screen text field that prints its text when Enter is pressed."""

import json

from PySide6.QtWidgets import QApplication, QLineEdit


def main():
    application = QApplication(["text_field", "-platform", "xcb"])
    field = QLineEdit()
    field.setGeometry(application.primaryScreen().geometry())
    field.returnPressed.connect(lambda: print(json.dumps(field.text()), flush=True))
    field.returnPressed.connect(application.quit)
    field.show()
    application.processEvents()
    print(int(field.winId()), flush=True)
    application.exec()


if __name__ == "__main__":
    main()
