INSTALLED_APPS = ["django_typer", "parley", "mediation", "odrl"]
