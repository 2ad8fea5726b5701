"""Keeping secrets that travel in addresses out of the logs."""

import logging
import re

TOKEN = re.compile(r"(?<=/reconcile/)[^/\s?'\"]+|(?<=/join/)[\w-]+|(?<=/password/)[\w-]+/[\w-]+")


class HideTokens(logging.Filter):
    """Django and waitress both log the path of a request that fails."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = TOKEN.sub("[token]", record.getMessage()), None
        if record.exc_info:
            record.exc_text = TOKEN.sub("[token]", logging.Formatter().formatException(record.exc_info))
        return True
