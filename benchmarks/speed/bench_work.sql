-- Makes the large project look as if it had been typed in at the bench over twenty years: a batch for each mix, and a
-- specimen, a revision and an audit entry for each result. Each lab's last batch has three more specimens that wait.
CREATE TEMPORARY TABLE large AS SELECT id, data_revision FROM labs_project WHERE slug = 'large';

INSERT INTO mixes_batch (project_id, mix_id, lab_id, code, cast_date)
SELECT project_id, id, lab_id, 'B' || code, current_date - 91 - (7300 * (1 - percent_rank() OVER (ORDER BY id)))::int
FROM mixes_mix WHERE project_id = (SELECT id FROM large) ORDER BY id;

INSERT INTO mixes_specimen (
    project_id, batch_id, code, property, specimen_shape, specimen_size_mm, exposure, age_days, due_date, last_date,
    written_off_because, has_result
)
SELECT b.project_id, b.id, specimen, property, 'cube', 150, '', age_days, cast_date + age_days::int, cast_date + age_days::int,
    '', age_days < 91
FROM mixes_batch b JOIN (
    SELECT mix_id, specimen, property, age_days FROM mixes_result WHERE project_id = (SELECT id FROM large) AND specimen <> ''
    UNION ALL
    SELECT max(mix_id), 'due ' || number, 'compressive_strength_mpa', 91 FROM mixes_batch, generate_series(1, 3) number
    GROUP BY lab_id, number
) tests USING (mix_id) ORDER BY b.id;

INSERT INTO mixes_revision (project_id, number, action, reason, author_id, created_at)
SELECT project_id, data_revision + row_number() OVER (ORDER BY s.id), 'log', '', (SELECT min(id) FROM labs_user), due_date - 1
FROM mixes_specimen s, large;

UPDATE labs_project SET data_revision = (SELECT max(number) FROM mixes_revision) WHERE slug = 'large';

INSERT INTO labs_auditentry (project_id, author_id, action, subject, subject_key, details, created_at)
SELECT r.project_id, (SELECT min(id) FROM labs_user), 'result.log', code || ': Compressive strength, MPa',
    'mixes.result:' || r.id, jsonb_build_object('value', value), now()
FROM mixes_result r JOIN mixes_mix m ON m.id = mix_id WHERE r.project_id = (SELECT id FROM large);
