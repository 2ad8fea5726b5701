"""The Celery application. Its one message says that a queue has work, so a lost or doubled message does no harm."""

import logging
import time

from celery import Celery
from django.conf import settings

from alignment_app.models.jobs import Queue

TASK = "kgalign.take_jobs"
PAUSE_SECONDS = 3
REDIS = settings.BROKER_URL.startswith("redis")

logger = logging.getLogger(__name__)

# Celery's Django fix-up would put the current directory on the import path.
app = Celery("kgalign", broker=settings.BROKER_URL, fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    # Together these keep a busy worker from reserving a message that an idle one could take.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # Otherwise Redis is told of each acknowledgement, and a worker that once fails to tell it takes no more messages.
    broker_transport_options={"ack_emulation": False} if REDIS else {},
)

_failed_at = -float("inf")


def wake(queue: str) -> bool:
    """Tell one worker to look at a queue. False if the broker is down; idle workers send this again later."""
    global _failed_at
    if time.monotonic() - _failed_at < PAUSE_SECONDS:
        return False
    try:
        with app.connection_for_write(connect_timeout=1, transport_options=_impatient()) as connection:
            app.send_task(TASK, args=[queue], queue=queue, connection=connection)
    except Exception as error:  # each transport has errors of its own
        _failed_at = time.monotonic()
        logger.warning("The broker cannot be reached, so jobs will wait: %s", error)
        return False
    return True


def forget_delivered() -> None:
    """Set up the embedded broker, and empty it: it keeps every message that it has delivered."""
    if settings.BROKER_URL.startswith("sqla"):
        with app.connection_for_write() as connection:
            for queue in Queue.values:
                connection.default_channel.queue_purge(queue)


def _impatient() -> dict[str, int]:
    return {"max_retries": 0} | ({"socket_connect_timeout": 1, "socket_timeout": 1} if REDIS else {})
