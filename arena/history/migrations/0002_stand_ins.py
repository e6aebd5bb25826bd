from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("history", "0001_initial")]

    operations = [
        migrations.AddField(
            "playedseat",
            "stand_ins",
            models.JSONField(default=list, help_text="Which of its moves a bot made, from 0."),
        ),
        migrations.AddField(
            "playedseat",
            "counts",
            models.BooleanField(default=True, help_text="In its holder's statistics."),
        ),
    ]
