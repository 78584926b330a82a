import threading

from PySide6.QtCore import QThreadPool

from gazedemo.controllers.workers import BackgroundTask


def test_task_runs_in_pool_and_delivers_on_main_thread(qtbot):
    task = BackgroundTask()
    thread_ids = []
    task.succeeded.connect(lambda result: thread_ids.extend([result, threading.get_ident()]))
    with qtbot.waitSignal(task.succeeded):
        task.start(threading.get_ident)
    worker_id, receiver_id = thread_ids
    assert worker_id != threading.get_ident()
    assert receiver_id == threading.get_ident()


def test_unexpected_exception_is_logged_with_traceback(qtbot, caplog):
    task = BackgroundTask()
    with qtbot.waitSignal(task.failed) as blocker:
        task.start(lambda: 1 / 0)
    assert isinstance(blocker.args[0], ZeroDivisionError)
    assert "Traceback" in caplog.text


def test_cancel_drops_queued_result(qtbot, qapp):
    task = BackgroundTask()
    with qtbot.assertNotEmitted(task.succeeded):
        task.start(lambda: 1)
        assert QThreadPool.globalInstance().waitForDone(30_000)
        task.cancel()
        qapp.processEvents()
