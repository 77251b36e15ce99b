from django import template

from studies.pay.money import as_money, with_currency

register = template.Library()
register.filter("money", as_money)
register.filter("with_currency", with_currency)
