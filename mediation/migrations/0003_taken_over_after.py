from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("mediation", "0002_rooms")]

    operations = [
        migrations.AddField(
            model_name="roomseat", name="taken_over_after", field=models.PositiveIntegerField(null=True)
        ),
    ]
