from django.db import migrations, models


class Migration(migrations.Migration):
    """Leaves Bonus with nothing of Prolific's, in the table that `studies.pay` then takes over."""

    dependencies = [("prolific", "0001_initial")]

    operations = [
        migrations.CreateModel(
            "BatchItem",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("earlier_payments", models.JSONField(default=list)),
                ("batch", models.ForeignKey("prolific.batch", models.RESTRICT, related_name="items")),
                ("bonus", models.OneToOneField("prolific.bonus", models.CASCADE, related_name="item")),
            ],
        ),
        migrations.RunSQL(
            "INSERT INTO prolific_batchitem (bonus_id, batch_id, earlier_payments) "
            "SELECT id, batch_id, earlier_payments FROM prolific_bonus WHERE batch_id IS NOT NULL"
        ),
        migrations.RemoveField("bonus", "batch"),
        migrations.RemoveField("bonus", "earlier_payments"),
        migrations.RenameField("bonus", "working", "breakdown"),
        migrations.AlterModelTable("bonus", "pay_bonus"),
    ]
