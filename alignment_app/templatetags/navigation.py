"""Links that show where one is."""

from django.template import Context, Library
from django.urls import reverse
from django.utils.html import format_html

register = Library()


@register.simple_tag(takes_context=True)
def nav_link(context: Context, label: str, name: str, *arguments: int, exact: bool = False) -> str:
    """Marked as current on its page and, unless `exact`, on the pages under it."""
    address, here = reverse(name, args=arguments), context["request"].path
    if here == address or (not exact and here.startswith(address)):
        return format_html('<a href="{}" aria-current="page">{}</a>', address, label)
    return format_html('<a href="{}">{}</a>', address, label)
