"""One Celery worker for one queue, as the supervisor starts it."""

import os
import signal
import sys
import threading

from alignment_app.cli.installation import installation


def main(queue: str) -> None:
    # Ctrl-C reaches every process of the terminal; stopping us is the supervisor's business.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with installation():
        from alignment_app.tasks import run_worker

        threading.Thread(target=_end_with_supervisor, daemon=True).start()
        run_worker(queue)


def _end_with_supervisor() -> None:
    from alignment_app.cli.supervisor import hand_back

    os.read(sys.stdin.fileno(), 1)
    signal.alarm(5)  # ends this process even if the database does not answer
    hand_back(os.getpid())
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1])
