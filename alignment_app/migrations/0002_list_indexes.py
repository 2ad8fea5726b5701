from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("alignment_app", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="case",
            index=models.Index(fields=["run", "-priority", "source"], name="any_case_by_priority"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["alignment", "id"], name="decision_in_order"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                condition=models.Q(("kind", "reopened")), fields=["alignment", "kind"], name="reopening"
            ),
        ),
    ]
