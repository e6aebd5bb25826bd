from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("competitions", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="entrant",
            name="tally",
            field=models.JSONField(
                blank=True,
                help_text="The sum of its slots' that count; null until added up.",
                null=True,
            ),
        ),
    ]
