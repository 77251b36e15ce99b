from django import template

from parley.health.background import current_problems

register = template.Library()
register.simple_tag(current_problems)
