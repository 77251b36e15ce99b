from collections.abc import Iterator

from django.core.management import CommandError
from django_typer.management import TyperCommand

from parley.health import background, disk, services
from parley.health.findings import Finding


class Command(TyperCommand):
    help = "Check the database, disk, broker, workers, sweeper, base URL and model keys, and say what to fix."

    def handle(self) -> None:
        problems = 0
        for finding in examine():
            verdict = self.style.ERROR("FIX") if finding.remedy else self.style.SUCCESS("ok ")
            self.stdout.write(f"{verdict} {finding.subject:<11}{finding.text}")
            if finding.remedy:
                self.stdout.write(f"{'':<15}{finding.remedy}")
                problems += 1
        if problems:
            raise CommandError(f"{problems} to fix.")


def examine() -> Iterator[Finding]:
    (database,) = services.check_database()
    yield database
    yield from disk.check_disk()
    yield from services.check_broker()
    if not database.remedy:
        yield from background.check_workers()
        yield from background.check_sweeper()
        yield from background.check_backlog()
        yield from background.check_model_keys()
        yield from services.check_admin_account()
    yield from services.check_base_url()
    yield from services.check_security()
