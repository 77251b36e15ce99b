from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("studies", "0004_ways_out_by_function")]

    operations = [migrations.RenameField("participant", "way_out", "exit_status")]
