from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("pairs", "0001_initial")]

    operations = [
        migrations.AddField("attendance", "is_away", models.BooleanField(default=False)),
        migrations.AddField("attendance", "absence", models.CharField(blank=True, max_length=4)),
        migrations.RunSQL("UPDATE pairs_attendance SET is_away = (away_until IS NOT NULL)"),
        migrations.RemoveField("attendance", "away_until"),
    ]
