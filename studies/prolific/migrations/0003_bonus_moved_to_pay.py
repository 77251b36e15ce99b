from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("prolific", "0002_batch_items"), ("pay", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField("batchitem", "bonus", models.OneToOneField("pay.bonus", models.CASCADE, related_name="item")),
                migrations.DeleteModel("Bonus"),
            ]
        )
    ]
