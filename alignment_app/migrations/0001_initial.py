import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Alignment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                (
                    "cardinality",
                    models.CharField(
                        choices=[
                            ("one-to-one", "one-to-one"),
                            ("many-to-one", "many-to-one"),
                            ("many-to-many", "many-to-many"),
                        ],
                        default="one-to-one",
                        max_length=12,
                    ),
                ),
                ("types", models.JSONField(blank=True, default=list)),
                ("double_review", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField(default=1)),
                ("cardinality", models.CharField(default="one-to-one", max_length=12)),
                ("types", models.JSONField(default=list)),
                ("retrieval", models.JSONField(default=dict)),
                ("voting", models.JSONField(null=True)),
                ("candidate_file", models.FileField(blank=True, upload_to="candidates/")),
                ("candidate_file_name", models.TextField(blank=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("retrieving", "Retrieving"),
                            ("voting", "Voting"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="retrieving",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("channels", models.JSONField(default=list)),
                ("predicate_map", models.JSONField(default=list)),
                ("matched_share", models.FloatField(null=True)),
                ("notes", models.JSONField(default=list)),
                ("started", models.DateTimeField(auto_now_add=True)),
                ("retrieved", models.DateTimeField(null=True)),
                ("ended", models.DateTimeField(null=True)),
                (
                    "alignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="alignment_app.alignment"
                    ),
                ),
                (
                    "started_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GraphVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField(default=1)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("reading", "Reading"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                            ("deleted", "Deleted"),
                        ],
                        default="reading",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("file", models.FileField(blank=True, upload_to="uploads/")),
                ("snapshot", models.FileField(blank=True, upload_to="snapshots/")),
                ("file_name", models.CharField(blank=True, max_length=255)),
                ("checksum", models.CharField(blank=True, max_length=64)),
                ("options", models.JSONField(default=dict)),
                ("summary", models.JSONField(default=dict)),
                ("warnings", models.JSONField(default=list)),
                ("predicates", models.JSONField(default=list)),
                ("classes", models.JSONField(default=list)),
                ("absolute_ids", models.BooleanField(default=False)),
                ("entity_count", models.PositiveIntegerField(default=0)),
                ("relation_count", models.PositiveIntegerField(default=0)),
                ("attribute_count", models.PositiveIntegerField(default=0)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "uploaded_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="KnowledgeGraph",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Voter",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                ("url", models.CharField(blank=True, max_length=500)),
                ("model", models.CharField(blank=True, max_length=300)),
                ("sealed_key", models.TextField(blank=True)),
                ("concurrency", models.PositiveSmallIntegerField(default=8)),
                ("timeout", models.PositiveSmallIntegerField(default=60)),
                ("is_default", models.BooleanField(default=False)),
                ("test_passed", models.BooleanField(null=True)),
                ("test_report", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("host", models.CharField(max_length=255)),
                ("pid", models.PositiveIntegerField()),
                (
                    "queue",
                    models.CharField(
                        choices=[("import", "Import"), ("retrieval", "Retrieval"), ("voting", "Voting")], max_length=16
                    ),
                ),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("seen_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("label", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_used", models.DateTimeField(blank=True, null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.TextField()),
                ("key", models.CharField(blank=True, max_length=100)),
                ("bulk", models.BooleanField(default=False)),
                ("complete", models.BooleanField(default=True)),
                ("recorded", models.PositiveIntegerField(default=0)),
                ("left_out", models.JSONField(default=dict)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("undone", models.DateTimeField(blank=True, null=True)),
                (
                    "alignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="batches",
                        to="alignment_app.alignment",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "undone_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Audit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("lowest", models.FloatField()),
                ("highest", models.FloatField()),
                ("population", models.PositiveIntegerField()),
                ("size", models.PositiveIntegerField()),
                ("random_seed", models.BigIntegerField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "alignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="audits", to="alignment_app.alignment"
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "acceptance",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="alignment_app.batch",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="audits", to="alignment_app.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("seed", "Seed"),
                            ("confirmed", "Confirmed"),
                            ("audited", "Audited"),
                            ("rejected", "Rejected"),
                            ("no counterpart", "No Counterpart"),
                            ("skipped", "Skipped"),
                            ("note", "Note"),
                            ("undone", "Undone"),
                            ("reopened", "Reopened"),
                        ],
                        max_length=14,
                    ),
                ),
                ("source_identifier", models.TextField()),
                ("target_identifier", models.TextField(blank=True)),
                ("opinion", models.BooleanField(default=False)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("note", models.TextField(blank=True)),
                ("key", models.CharField(blank=True, max_length=100, null=True)),
                ("probability", models.FloatField(blank=True, null=True)),
                ("by_search", models.BooleanField(default=False)),
                ("evidence", models.JSONField(blank=True, null=True)),
                (
                    "alignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="alignment_app.alignment",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="decisions",
                        to="alignment_app.batch",
                    ),
                ),
                (
                    "replaces",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="alignment_app.decision",
                    ),
                ),
                (
                    "undoes",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="undoing",
                        to="alignment_app.decision",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="alignment_app.run",
                    ),
                ),
                (
                    "target_version",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="alignment_app.graphversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Experience",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="alignment_app.run",
                    ),
                ),
                ("unlisted", models.FloatField()),
            ],
        ),
        migrations.CreateModel(
            name="Premises",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="premises",
                        serialize=False,
                        to="alignment_app.run",
                    ),
                ),
                ("confirmed", models.JSONField(default=list)),
                ("rejected", models.JSONField(default=list)),
                ("unmatched", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Election",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("budget", models.PositiveIntegerField(null=True)),
                ("exam", models.JSONField(null=True)),
                ("despite_exam", models.BooleanField(default=False)),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="election", to="alignment_app.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Ballot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.IntegerField()),
                ("source", models.IntegerField()),
                ("candidates", models.JSONField()),
                ("answer", models.IntegerField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[("planned", "Planned"), ("taken", "Taken"), ("held", "Held")],
                        default="planned",
                        max_length=7,
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[("won", "won"), ("none", "none"), ("unresolved", "unresolved"), ("failed", "failed")],
                        max_length=10,
                    ),
                ),
                ("winner", models.IntegerField(null=True)),
                ("margin", models.FloatField(default=0)),
                ("error", models.TextField(blank=True)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ballots",
                        to="alignment_app.run",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="alignment",
            name="current_run",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="alignment_app.run",
            ),
        ),
        migrations.CreateModel(
            name="Export",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "scope",
                    models.CharField(
                        choices=[
                            ("confirmed", "Confirmed links, with seeds and those accepted by audit"),
                            ("seen", "Confirmed links and seeds, without those accepted by audit"),
                            ("all", "Confirmed links and the engine's unconfirmed ones"),
                            ("rejections", "Rejected pairs, and sources with no counterpart"),
                        ],
                        default="confirmed",
                        max_length=10,
                    ),
                ),
                ("suffix", models.CharField(max_length=10)),
                ("options", models.JSONField(default=dict)),
                ("additions_only", models.BooleanField(default=False)),
                ("source_version", models.PositiveIntegerField()),
                ("target_version", models.PositiveIntegerField()),
                ("counts", models.JSONField(default=dict)),
                ("file", models.FileField(upload_to="exports/")),
                ("file_name", models.CharField(max_length=255)),
                ("size", models.PositiveBigIntegerField()),
                ("checksum", models.CharField(max_length=64)),
                ("holdings", models.FileField(upload_to="exports/")),
                (
                    "alignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exports",
                        to="alignment_app.alignment",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "since",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="alignment_app.export",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="run",
            name="source",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="alignment_app.graphversion"
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="target",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="alignment_app.graphversion"
            ),
        ),
        migrations.CreateModel(
            name="Entity",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.IntegerField()),
                ("identifier", models.TextField()),
                ("name", models.TextField(blank=True)),
                ("blank", models.BooleanField(default=False)),
                ("classes", models.JSONField(default=list)),
                ("folded", models.TextField()),
                ("folded_start", models.TextField(blank=True)),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entities",
                        to="alignment_app.graphversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Comparison",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("complete", models.BooleanField(default=False)),
                ("added", models.PositiveIntegerField(default=0)),
                ("removed", models.PositiveIntegerField(default=0)),
                ("changed", models.PositiveIntegerField(default=0)),
                ("unchanged", models.PositiveIntegerField(default=0)),
                (
                    "new",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comparisons",
                        to="alignment_app.graphversion",
                    ),
                ),
                (
                    "old",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="alignment_app.graphversion"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="alignment",
            name="source",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="source_of", to="alignment_app.graphversion"
            ),
        ),
        migrations.AddField(
            model_name="alignment",
            name="target",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="target_of", to="alignment_app.graphversion"
            ),
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[("viewer", "Viewer"), ("curator", "Curator"), ("admin", "Admin")], max_length=7
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("note", models.CharField(blank=True, max_length=200)),
                ("expires", models.DateTimeField()),
                (
                    "alignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="alignment_app.alignment",
                    ),
                ),
                (
                    "invited_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=64)),
                (
                    "queue",
                    models.CharField(
                        choices=[("import", "Import"), ("retrieval", "Retrieval"), ("voting", "Voting")], max_length=16
                    ),
                ),
                ("title", models.TextField()),
                ("arguments", models.JSONField(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("step", models.TextField(blank=True)),
                ("done", models.BigIntegerField(default=0)),
                ("total", models.BigIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("checkpoint", models.JSONField(default=dict)),
                ("lease", models.UUIDField(blank=True, null=True)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("stalls", models.PositiveIntegerField(default=0)),
                ("resumed_from", models.JSONField(default=dict)),
                ("unsettled", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
                (
                    "run",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="alignment_app.run",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="alignment_app.graphversion",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="jobs",
                        to="alignment_app.worker",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="graphversion",
            name="graph",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="alignment_app.knowledgegraph"
            ),
        ),
        migrations.CreateModel(
            name="LinkImport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "use",
                    models.CharField(
                        choices=[
                            ("seeds", "Seeds: links known beforehand, which the engine learns from"),
                            ("decisions", "Decisions: pairs that were confirmed or rejected in another tool"),
                            ("reference", "A reference: right answers to evaluate against, hidden from the engine"),
                        ],
                        max_length=9,
                    ),
                ),
                ("file_name", models.CharField(max_length=255)),
                ("count", models.PositiveIntegerField(default=0)),
                ("warnings", models.JSONField(default=list)),
                ("withdrawn", models.DateTimeField(blank=True, null=True)),
                (
                    "alignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="link_imports",
                        to="alignment_app.alignment",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "batch",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="alignment_app.batch",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Measurement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("complete", models.BooleanField()),
                ("run_ended", models.DateTimeField()),
                ("selector", models.JSONField(null=True)),
                ("voted", models.JSONField(null=True)),
                ("problem", models.TextField(blank=True)),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="alignment_app.job",
                    ),
                ),
                (
                    "reference",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="alignment_app.linkimport"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="measurements",
                        to="alignment_app.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[("viewer", "Viewer"), ("curator", "Curator"), ("admin", "Admin")], max_length=7
                    ),
                ),
                (
                    "alignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="alignment_app.alignment",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ReconciliationToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("label", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "graph",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reconciliation_tokens",
                        to="alignment_app.knowledgegraph",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ReferenceLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source_identifier", models.TextField()),
                ("target_identifier", models.TextField()),
                (
                    "link_import",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reference_links",
                        to="alignment_app.linkimport",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Triple",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("subject", models.IntegerField()),
                ("predicate", models.IntegerField()),
                ("object", models.IntegerField(null=True)),
                ("value", models.TextField(blank=True)),
                ("language", models.TextField(blank=True)),
                ("datatype", models.TextField(blank=True)),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="triples",
                        to="alignment_app.graphversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Vote",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stage", models.CharField(max_length=9)),
                ("number", models.SmallIntegerField()),
                ("order", models.JSONField()),
                ("triples", models.JSONField()),
                ("prompt", models.TextField()),
                ("answer", models.TextField(blank=True)),
                ("pick", models.IntegerField(null=True)),
                ("confidence", models.FloatField(null=True)),
                ("model", models.TextField()),
                ("prompt_tokens", models.PositiveIntegerField(null=True)),
                ("answer_tokens", models.PositiveIntegerField(null=True)),
                ("cached", models.BooleanField(default=False)),
                (
                    "ballot",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="votes",
                        to="alignment_app.ballot",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("changed", "Changed"), ("added", "Added"), ("removed", "Removed")], max_length=7
                    ),
                ),
                ("identifier", models.TextField()),
                (
                    "comparison",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="alignment_app.comparison",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["comparison", "kind", "identifier"], name="change_by_kind")],
            },
        ),
        migrations.CreateModel(
            name="AuditedLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.IntegerField()),
                ("target", models.IntegerField()),
                ("place", models.PositiveIntegerField(null=True)),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[("right", "Right"), ("wrong", "Wrong"), ("skipped", "Skipped")],
                        max_length=7,
                    ),
                ),
                (
                    "audit",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="alignment_app.audit",
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="alignment_app.decision",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["audit", "place"], name="audited_link_by_place")],
            },
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.IntegerField()),
                ("target", models.IntegerField()),
                (
                    "verdict",
                    models.SmallIntegerField(choices=[(0, "Open"), (1, "Confirmed"), (2, "Excluded")], default=0),
                ),
                ("score", models.FloatField(null=True)),
                ("from_votes", models.FloatField(default=0)),
                ("from_neighbours", models.FloatField(default=0)),
                ("assumed", models.FloatField(default=0)),
                ("passed_on", models.FloatField(default=0)),
                ("probability", models.FloatField(default=0)),
                ("bid", models.FloatField(default=0)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="claims",
                        to="alignment_app.run",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("bid__gt", 0.001)), fields=["run", "target"], name="claim_by_target"
                    ),
                    models.Index(
                        condition=models.Q(("probability__gt", 0.501), ("verdict", 0)),
                        fields=["run", "verdict", "source", "target", "probability"],
                        name="open_link_by_source",
                    ),
                ],
                "constraints": [models.UniqueConstraint(fields=("run", "source", "target"), name="one_claim_a_pair")],
            },
        ),
        migrations.CreateModel(
            name="Census",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("unresolved", "Unresolved"),
                            ("confident", "Confident"),
                            ("skipped", "Skipped"),
                            ("disagreed", "Curators disagree"),
                            ("decided", "Decided"),
                        ],
                        max_length=10,
                    ),
                ),
                ("contested", models.BooleanField()),
                ("disputed", models.BooleanField()),
                (
                    "vote",
                    models.CharField(
                        blank=True,
                        choices=[("", "Unasked"), ("won", "Won"), ("split", "Split"), ("failed", "Failed")],
                        max_length=6,
                    ),
                ),
                (
                    "flag",
                    models.CharField(
                        blank=True, choices=[("", "None"), ("leaned", "Leaned"), ("changed", "Changed")], max_length=7
                    ),
                ),
                ("tenth", models.SmallIntegerField()),
                ("cases", models.IntegerField()),
                ("expected_errors", models.FloatField()),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="census",
                        to="alignment_app.run",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("run", "state", "contested", "disputed", "vote", "flag", "tenth"),
                        name="one_count_a_group",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Case",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.IntegerField()),
                ("name", models.CharField(max_length=60)),
                ("classes", models.TextField(blank=True)),
                ("degree", models.IntegerField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("unresolved", "Unresolved"),
                            ("confident", "Confident"),
                            ("skipped", "Skipped"),
                            ("disagreed", "Curators disagree"),
                            ("decided", "Decided"),
                        ],
                        max_length=10,
                    ),
                ),
                ("target", models.IntegerField(null=True)),
                ("probability", models.FloatField(default=0)),
                ("unmatched", models.FloatField(default=0)),
                ("expected_errors", models.FloatField(default=0)),
                ("priority", models.FloatField(default=0)),
                ("contested", models.BooleanField(default=False)),
                ("disputed", models.BooleanField(default=False)),
                (
                    "vote",
                    models.CharField(
                        blank=True,
                        choices=[("", "Unasked"), ("won", "Won"), ("split", "Split"), ("failed", "Failed")],
                        max_length=6,
                    ),
                ),
                ("vote_target", models.IntegerField(null=True)),
                (
                    "flag",
                    models.CharField(
                        blank=True, choices=[("", "None"), ("leaned", "Leaned"), ("changed", "Changed")], max_length=7
                    ),
                ),
                ("held_until", models.DateTimeField(null=True)),
                (
                    "answered_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "holder",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="alignment_app.decision",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cases",
                        to="alignment_app.run",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["run", "state", "-priority", "source"], name="case_by_priority"),
                    models.Index(fields=["run", "state", "probability", "source"], name="case_by_probability"),
                    models.Index(fields=["run", "state", "decision", "source"], name="case_by_time"),
                    models.Index(fields=["run", "state", "name", "source"], name="case_by_name"),
                ],
                "constraints": [models.UniqueConstraint(fields=("run", "source"), name="one_case_a_source")],
            },
        ),
        migrations.CreateModel(
            name="Candidate",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.IntegerField()),
                ("target", models.IntegerField()),
                ("rank", models.SmallIntegerField()),
                ("score", models.FloatField()),
                ("probability", models.FloatField()),
                ("packed_evidence", models.BinaryField()),
                ("practice", models.BooleanField(default=False)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="candidates",
                        to="alignment_app.run",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["run", "source"], name="candidate_by_source")],
            },
        ),
        migrations.AddIndex(
            model_name="ballot",
            index=models.Index(fields=["run", "source"], name="ballot_by_source"),
        ),
        migrations.AddIndex(
            model_name="ballot",
            index=models.Index(fields=["run", "state", "position"], name="ballot_by_state"),
        ),
        migrations.AddConstraint(
            model_name="ballot",
            constraint=models.UniqueConstraint(fields=("run", "position"), name="one_ballot_a_position"),
        ),
        migrations.AddConstraint(
            model_name="audit",
            constraint=models.UniqueConstraint(fields=("alignment", "number"), name="one_audit_a_number"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("alignment", "number"), name="one_run_a_number"),
        ),
        migrations.AddIndex(
            model_name="entity",
            index=models.Index(fields=["version", "identifier"], name="entity_by_identifier"),
        ),
        migrations.AddIndex(
            model_name="entity",
            index=models.Index(fields=["version", "folded_start"], name="entity_by_name"),
        ),
        migrations.AddConstraint(
            model_name="entity",
            constraint=models.UniqueConstraint(fields=("version", "number"), name="one_entity_a_number"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["alignment", "source_identifier"], name="decision_by_source"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["alignment", "target_identifier"], name="decision_by_target"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["alignment", "author", "batch", "id"], name="decision_by_author"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["alignment", "batch", "id"], name="decision_by_time"),
        ),
        migrations.AddConstraint(
            model_name="decision",
            constraint=models.UniqueConstraint(fields=("alignment", "key"), name="one_decision_a_key"),
        ),
        migrations.AddConstraint(
            model_name="comparison",
            constraint=models.UniqueConstraint(fields=("old", "new"), name="one_comparison_a_pair"),
        ),
        migrations.AddConstraint(
            model_name="graphversion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state__in", ["reading", "ready"])),
                fields=("graph", "number"),
                name="one_version_a_number",
            ),
        ),
        migrations.AddConstraint(
            model_name="measurement",
            constraint=models.UniqueConstraint(
                fields=("run", "reference", "complete", "run_ended"), name="one_measurement"
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("alignment", "user"), name="one_role_a_member"),
        ),
        migrations.AddIndex(
            model_name="triple",
            index=models.Index(fields=["version", "subject"], name="triple_by_subject"),
        ),
        migrations.AddIndex(
            model_name="triple",
            index=models.Index(
                condition=models.Q(("object__isnull", False)), fields=["version", "object"], name="triple_by_object"
            ),
        ),
        migrations.AddConstraint(
            model_name="vote",
            constraint=models.UniqueConstraint(fields=("ballot", "stage", "number"), name="one_vote_a_round"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state", "queue"], name="alignment_a_state_ab180d_idx"),
        ),
    ]
