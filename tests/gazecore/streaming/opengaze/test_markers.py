from gazecore.streaming.opengaze.markers import MarkerQueue


def pop_texts(queue, record_count):
    return [queue.pop_text() for _ in range(record_count)]


def test_single_record_marker_ends_persistent_marker():
    queue = MarkerQueue()
    queue.add_marker("block", is_persistent=True)
    assert pop_texts(queue, 2) == ["block", "block"]
    queue.add_marker("trial", is_persistent=False)
    assert pop_texts(queue, 2) == ["trial", ""]


def test_marker_burst_is_delivered_in_order_with_bounded_delay():
    queue = MarkerQueue()
    expected = [str(number) for number in range(200)]
    for text in expected:
        queue.add_marker(text, is_persistent=False)
    assert "; ".join(pop_texts(queue, 31)).split("; ") == expected
