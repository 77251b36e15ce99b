from django.db import migrations, models
from django.db.migrations.state import StateApps


def move_content_type(apps: StateApps, _editor: object) -> None:
    """Permissions and the admin's history hang on it."""
    apps.get_model("contenttypes", "ContentType").objects.filter(app_label="prolific", model="bonus").update(app_label="pay")


class Migration(migrations.Migration):
    initial = True

    dependencies = [("prolific", "0002_batch_items"), ("contenttypes", "0002_remove_content_type_name")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    "Bonus",
                    [
                        ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                        ("cents", models.PositiveIntegerField()),
                        ("currency", models.CharField(blank=True, choices=[("GBP", "Pounds (GBP)"), ("USD", "US dollars (USD)")], max_length=3)),
                        ("breakdown", models.JSONField(default=dict)),
                        ("paid_at", models.DateTimeField(null=True)),
                        ("participant", models.OneToOneField("studies.participant", models.CASCADE, related_name="bonus")),
                    ],
                    options={"verbose_name_plural": "bonuses", "ordering": ["pk"]},
                )
            ]
        ),
        migrations.RunPython(move_content_type),
    ]
