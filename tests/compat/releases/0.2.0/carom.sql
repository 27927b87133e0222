PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE jobs (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  name TEXT,
  format TEXT NOT NULL,
  priority INTEGER NOT NULL,
  status TEXT NOT NULL DEFAULT 'queued',
  frames INTEGER NOT NULL DEFAULT 0,
  total INTEGER NOT NULL,
  bytes INTEGER NOT NULL DEFAULT 0,
  maker TEXT NOT NULL DEFAULT '',
  error TEXT,
  created_at INTEGER NOT NULL,
  started_at INTEGER,
  finished_at INTEGER,
  idempotency_key TEXT,
  fingerprint TEXT,
  webhook TEXT,
  delivery_status TEXT NOT NULL DEFAULT 'pending',
  delivery_attempts INTEGER NOT NULL DEFAULT 0,
  delivery_error TEXT,
  delivery_due INTEGER -- Set while the job has ended and its webhook is still to be sent.
, owner TEXT NOT NULL DEFAULT 'admin', segments INTEGER NOT NULL DEFAULT 1, opened INTEGER NOT NULL DEFAULT 1, result_lease TEXT NOT NULL DEFAULT '', warning TEXT) STRICT;
INSERT INTO jobs VALUES(1,'1d8b398f22b121a3d932','Too large','raw',0,'failed',120,600,0,'Carom 0.2.0, cpu','the server may use 0.001 GB of disk, and this would take more: delete some jobs, or raise --max-disk-gb',1798604488863,1798604488870,1798604489022,NULL,NULL,NULL,'pending',0,NULL,NULL,'admin',5,2,'c7f2f71f5242799b',NULL);
INSERT INTO jobs VALUES(2,'36f79756c49f70e4d929','Vidéo ''one''','mp4',0,'succeeded',6,6,3359,'Carom 0.2.0, cpu',NULL,1798604490288,1798604490319,1798604490434,'first','01cff7271a60c582aebc063d1bce17e041e2322a375bf5d4a2412ad309f98da0',NULL,'pending',0,NULL,NULL,'admin',1,1,'b0d9ee7934dcb3c8',NULL);
INSERT INTO jobs VALUES(3,'4319643ffed24f4800fe',NULL,'csv',0,'succeeded',1,1,207,'Carom 0.2.0, cpu',NULL,1798604490339,1798604490440,1798604490451,NULL,NULL,'http://127.0.0.1:42351/done','delivered',1,NULL,NULL,'admin',1,1,'d2c2554d85067672',NULL);
INSERT INTO jobs VALUES(4,'a3e63587e0b8176c3149',NULL,'mp4',9,'canceled',0,960000,0,'Carom 0.2.0, cpu',NULL,1798604490493,1798604490531,1798604490581,NULL,NULL,NULL,'pending',0,NULL,NULL,'admin',8000,1,'',NULL);
INSERT INTO jobs VALUES(5,'772e9624c54763894d52',NULL,'raw',5,'running',120,600,15553,'Carom 0.2.0, cpu',NULL,1798604490536,1798604490612,NULL,NULL,NULL,NULL,'pending',0,NULL,NULL,'admin',5,2,'',NULL);
INSERT INTO jobs VALUES(6,'5db5c6ad509f8a393176',NULL,'png',0,'queued',0,1,0,'',NULL,1798604490542,NULL,NULL,NULL,NULL,NULL,'pending',0,NULL,NULL,'admin',1,1,'',NULL);
INSERT INTO jobs VALUES(7,'1c106ec88f464bcb59a3',NULL,'csv',0,'queued',0,1,0,'',NULL,1798604490546,NULL,NULL,NULL,NULL,NULL,'pending',0,NULL,NULL,'admin',1,1,'',NULL);
CREATE TABLE job_requests (
  job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  request TEXT NOT NULL
) STRICT;
INSERT INTO job_requests VALUES(1,'{"format":"raw","width":64,"height":64,"start":0,"quality":"good","fps":60,"duration":10,"loop":"none","priority":0,"scene":{"version":1,"kind":"discs","seed":1,"world":{"size":[16,9],"gravity":[0,-2],"wall_restitution":0.9,"friction":0.1,"time_scale":1},"bodies":[{"type":"elastic","position":[4,5],"velocity":[3,0]},{"id":5,"type":"large","position":[6,5.1],"velocity":[0,0],"color":"#008080"}],"groups":[{"count":2,"region":{"min":[10,6],"max":[15,8]},"arrangement":"random","radius":[0.1,0.2],"speed":1}],"obstacles":[{"from":[1,1],"to":[3,1],"radius":0.1}],"forces":[],"pointer":{"strength":60,"radius":2},"gradient":{"mode":"manual","stops":[{"at":0,"color":"#2b6bff"},{"at":0.25,"color":"#19d3ff"},{"at":0.5,"color":"#b07cff"},{"at":0.75,"color":"#ff3d8b"},{"at":1,"color":"#ffb340"}],"a":[0.6,0.5,0.6],"b":[0.4,0.4,0.4],"c":[1,1,1],"d":[0,0.33,0.67],"red":[[0,0.15],[0.3,0.2],[0.4,1],[1,1]],"green":[[0,0.55],[0.35,0],[0.65,0.1],[1,0.85]],"blue":[[0,1],[0.45,1],[0.6,0.3],[1,0.25]]},"camera":{"zoom":1},"look":{"background":"#05060a","exposure":1,"bloom":0,"trails":0,"color_by":"body"},"timeline":[{"type":"command","enabled":true,"at":0.2,"duration":0,"easing":"SINE_IN_OUT","command":{"type":"add","body":{"type":"dense","position":[1,7]}}},{"type":"performance","enabled":true,"easing":"SINE_IN_OUT","steps":[[6,{"type":"pointer","position":[1.5,7],"down":true}],[12,{"type":"pointer","down":false}],[20,{"type":"edit","set":{"world.gravity":[1,-2]}}]]}]}}');
INSERT INTO job_requests VALUES(2,'{"format":"mp4","width":16,"height":16,"start":0,"quality":"good","fps":60,"duration":0.1,"loop":"none","priority":0,"scene":{"version":1,"kind":"billiards","name":"Café table","seed":7,"simulation":{"particles":4,"step_size":0.02,"substeps":1,"particle_size":1.25,"collision_radius":0.006},"position":{"layout":"formula","center":[0,0],"radius":0.25,"style":"fill","line_width":0.02,"x_min":-0.25,"x_max":0.25,"y_min":-0.25,"y_max":0.25,"turns":5.5,"tightness":0.16,"points":5,"inner_ratio":0.57,"a":3,"b":2,"delta":90,"k":7,"n":4,"formula":"x^2 + y^2 < 1 && sin(3x) > 0"},"velocity":{"mode":"out","speed":0.9,"direction":0,"center":[0,0],"spread":20,"noise":0,"speed_variation":0},"boundary":{"shape":"polygon","center":[0,0],"radius":0.55,"semi_axes":[0.6,0.55],"vertices":[[0.6,0],[0,0.5],[-0.5,0],[0,-0.7]],"color":"#8a93a8"},"gradient":{"mode":"cosine","stops":[{"at":0,"color":"#2b6bff"},{"at":0.25,"color":"#19d3ff"},{"at":0.5,"color":"#b07cff"},{"at":0.75,"color":"#ff3d8b"},{"at":1,"color":"#ffb340"}],"a":[0.6,0.5,0.6],"b":[0.4,0.4,0.4],"c":[1,2,1],"d":[0,0.33,0.67],"red":[[0,0.15],[0.3,0.2],[0.4,1],[1,1]],"green":[[0,0.55],[0.35,0],[0.65,0.1],[1,0.85]],"blue":[[0,1],[0.45,1],[0.6,0.3],[1,0.25]],"color_by":"id"},"camera":{"zoom":1},"look":{"background":"#05060a","exposure":1,"bloom":0,"trails":0},"timeline":[{"type":"animate","enabled":true,"path":"look.exposure","keys":[[0,1],[2,3]],"easing":"LINEAR"},{"type":"wait","enabled":true,"duration":1,"easing":"SINE_IN_OUT"},{"type":"animate","enabled":true,"at":0.5,"duration":1,"path":"camera.center.0","to":0.1,"easing":"SINE_IN_OUT"}]}}');
INSERT INTO job_requests VALUES(3,'{"format":"csv","time":0.5,"output":"particles","priority":0,"webhook":"http://127.0.0.1:42351/done","scene":{"version":1,"kind":"mechanics","seed":1,"particles":[{"color":"#ff00ff","mode":"dynamic","position":[1,2,9],"velocity":[0,1,0],"mass":2,"forces":[["-x","0","Math.sin(t)"]],"path_gives":"displacement","path":["0","0","0"],"acceleration":[0,0,0],"events":[]},{"mode":"kinematic","position":[0,0,1],"velocity":[0,0,0],"mass":1,"forces":[],"path_gives":"velocity","path":["t","0","0"],"acceleration":[0,0,0],"events":[]}],"interactions":[],"world":{"gravity":9.80665,"ground":true,"friction":0.1,"dt":0.001,"integrator":"verlet","time_scale":1},"camera":{"target":[0,0,0],"distance":13.674794331177344,"yaw":45,"pitch":21.446741521038035,"fov":60},"look":{"background":"#05060a","exposure":1,"bloom":0,"trails":16.67,"radius":0.5,"particles":true,"grid":true,"axes":true,"labels":true,"forces":"each","arrow_size":1},"timeline":[]}}');
INSERT INTO job_requests VALUES(4,'{"format":"mp4","width":16,"height":16,"start":0,"quality":"good","fps":60,"duration":16000,"loop":"none","priority":9,"scene":{"version":1,"kind":"billiards","name":"Café table","seed":7,"simulation":{"particles":4,"step_size":0.02,"substeps":1,"particle_size":1.25,"collision_radius":0.006},"position":{"layout":"formula","center":[0,0],"radius":0.25,"style":"fill","line_width":0.02,"x_min":-0.25,"x_max":0.25,"y_min":-0.25,"y_max":0.25,"turns":5.5,"tightness":0.16,"points":5,"inner_ratio":0.57,"a":3,"b":2,"delta":90,"k":7,"n":4,"formula":"x^2 + y^2 < 1 && sin(3x) > 0"},"velocity":{"mode":"out","speed":0.9,"direction":0,"center":[0,0],"spread":20,"noise":0,"speed_variation":0},"boundary":{"shape":"polygon","center":[0,0],"radius":0.55,"semi_axes":[0.6,0.55],"vertices":[[0.6,0],[0,0.5],[-0.5,0],[0,-0.7]],"color":"#8a93a8"},"gradient":{"mode":"cosine","stops":[{"at":0,"color":"#2b6bff"},{"at":0.25,"color":"#19d3ff"},{"at":0.5,"color":"#b07cff"},{"at":0.75,"color":"#ff3d8b"},{"at":1,"color":"#ffb340"}],"a":[0.6,0.5,0.6],"b":[0.4,0.4,0.4],"c":[1,2,1],"d":[0,0.33,0.67],"red":[[0,0.15],[0.3,0.2],[0.4,1],[1,1]],"green":[[0,0.55],[0.35,0],[0.65,0.1],[1,0.85]],"blue":[[0,1],[0.45,1],[0.6,0.3],[1,0.25]],"color_by":"id"},"camera":{"zoom":1},"look":{"background":"#05060a","exposure":1,"bloom":0,"trails":0},"timeline":[{"type":"animate","enabled":true,"path":"look.exposure","keys":[[0,1],[2,3]],"easing":"LINEAR"},{"type":"wait","enabled":true,"duration":1,"easing":"SINE_IN_OUT"},{"type":"animate","enabled":true,"at":0.5,"duration":1,"path":"camera.center.0","to":0.1,"easing":"SINE_IN_OUT"}]}}');
INSERT INTO job_requests VALUES(5,'{"format":"raw","width":8,"height":4,"start":0,"quality":"good","fps":60,"duration":10,"loop":"none","priority":5,"scene":{"version":1,"kind":"discs","seed":1,"world":{"size":[16,9],"gravity":[0,-2],"wall_restitution":0.9,"friction":0.1,"time_scale":1},"bodies":[{"type":"elastic","position":[4,5],"velocity":[3,0]},{"id":5,"type":"large","position":[6,5.1],"velocity":[0,0],"color":"#008080"}],"groups":[{"count":2,"region":{"min":[10,6],"max":[15,8]},"arrangement":"random","radius":[0.1,0.2],"speed":1}],"obstacles":[{"from":[1,1],"to":[3,1],"radius":0.1}],"forces":[],"pointer":{"strength":60,"radius":2},"gradient":{"mode":"manual","stops":[{"at":0,"color":"#2b6bff"},{"at":0.25,"color":"#19d3ff"},{"at":0.5,"color":"#b07cff"},{"at":0.75,"color":"#ff3d8b"},{"at":1,"color":"#ffb340"}],"a":[0.6,0.5,0.6],"b":[0.4,0.4,0.4],"c":[1,1,1],"d":[0,0.33,0.67],"red":[[0,0.15],[0.3,0.2],[0.4,1],[1,1]],"green":[[0,0.55],[0.35,0],[0.65,0.1],[1,0.85]],"blue":[[0,1],[0.45,1],[0.6,0.3],[1,0.25]]},"camera":{"zoom":1},"look":{"background":"#05060a","exposure":1,"bloom":0,"trails":0,"color_by":"body"},"timeline":[{"type":"command","enabled":true,"at":0.2,"duration":0,"easing":"SINE_IN_OUT","command":{"type":"add","body":{"type":"dense","position":[1,7]}}},{"type":"performance","enabled":true,"easing":"SINE_IN_OUT","steps":[[6,{"type":"pointer","position":[1.5,7],"down":true}],[12,{"type":"pointer","down":false}],[20,{"type":"edit","set":{"world.gravity":[1,-2]}}]]}]}}');
INSERT INTO job_requests VALUES(6,'{"format":"png","width":16,"height":16,"start":0,"quality":"good","depth":8,"transparent":false,"priority":0,"scene":{"version":1,"kind":"balls","seed":1,"world":{"size":[10,10,10],"gravity":[0,0,-9.81],"wall_restitution":0.9,"friction":0.1,"time_scale":1},"bodies":[{"position":[5,5,1],"velocity":[1,0,0],"restitution":0.8}],"groups":[{"count":2,"region":{"min":[0,0,8],"max":[3,3,9]},"arrangement":"grid","speed":0,"density":100,"gradient":{"mode":"cosine","stops":[{"at":0,"color":"#2b6bff"},{"at":0.25,"color":"#19d3ff"},{"at":0.5,"color":"#b07cff"},{"at":0.75,"color":"#ff3d8b"},{"at":1,"color":"#ffb340"}],"a":[0.6,0.5,0.6],"b":[0.4,0.4,0.4],"c":[1,2,1],"d":[0,0.33,0.67],"red":[[0,0.15],[0.3,0.2],[0.4,1],[1,1]],"green":[[0,0.55],[0.35,0],[0.65,0.1],[1,0.85]],"blue":[[0,1],[0.45,1],[0.6,0.3],[1,0.25]]}}],"obstacles":[],"forces":[{"type":"wind","vector":[0,1,0]}],"pointer":{"strength":60,"radius":2},"gradient":{"mode":"manual","stops":[{"at":0,"color":"#2b6bff"},{"at":0.25,"color":"#19d3ff"},{"at":0.5,"color":"#b07cff"},{"at":0.75,"color":"#ff3d8b"},{"at":1,"color":"#ffb340"}],"a":[0.6,0.5,0.6],"b":[0.4,0.4,0.4],"c":[1,1,1],"d":[0,0.33,0.67],"red":[[0,0.15],[0.3,0.2],[0.4,1],[1,1]],"green":[[0,0.55],[0.35,0],[0.65,0.1],[1,0.85]],"blue":[[0,1],[0.45,1],[0.6,0.3],[1,0.25]]},"camera":{"distance":25,"yaw":30,"pitch":22,"fov":35},"look":{"background":"#05060a","exposure":1,"bloom":0,"trails":0,"color_by":"speed","shadows":false},"timeline":[]}}');
INSERT INTO job_requests VALUES(7,'{"format":"csv","time":1,"output":"events","priority":0,"scene":{"version":1,"kind":"mechanics","seed":1,"particles":[{"name":"Bob","mode":"dynamic","position":[0,0,2],"velocity":[0,0,0],"mass":1,"forces":[["-x + t","0","0"]],"path_gives":"displacement","path":["0","0","0"],"acceleration":[0,0,0],"events":[{"name":"Low","enabled":true,"when":"z == 1","repeat":false,"actions":[]}]},{"mode":"dynamic","position":[2,0,9],"velocity":[0,0,0],"mass":3,"forces":[],"path_gives":"displacement","path":["0","0","0"],"acceleration":[0,0,0],"events":[]},{"mode":"kinematic","position":[0,0,0],"velocity":[0,0,0],"mass":1,"forces":[],"path_gives":"position","path":["cos(t)","sin(t)","t"],"acceleration":[0,0,0],"events":[]}],"interactions":[{"type":"spring","between":[0,1],"stiffness":0.2,"length":1,"damping":0}],"world":{"gravity":9.80665,"ground":true,"friction":0.2,"dt":0.001,"integrator":"rk4","time_scale":1},"camera":{"yaw":-60,"pitch":22,"fov":35},"look":{"background":"#05060a","exposure":1,"bloom":0,"trails":16.67,"radius":0.5,"particles":true,"grid":true,"axes":true,"labels":true,"forces":"resultant","arrow_size":1},"timeline":[{"type":"animate","enabled":true,"path":"look.exposure","keys":[[0,1],[2,3]],"easing":"LINEAR"}]}}');
CREATE TABLE job_labels (
  job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  key TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (job, key)
) STRICT, WITHOUT ROWID;
INSERT INTO job_labels VALUES(2,'made','early');
CREATE TABLE job_totals (bytes INTEGER NOT NULL, most_bytes INTEGER NOT NULL DEFAULT 9223372036854775807) STRICT;
INSERT INTO job_totals VALUES(19119,100000000000);
CREATE TABLE scenes (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  kind TEXT NOT NULL,
  updated_at INTEGER NOT NULL,
  owner TEXT NOT NULL DEFAULT 'admin',
  scene TEXT NOT NULL,
  UNIQUE (owner, name)
) STRICT;
INSERT INTO scenes VALUES(1,'Café / 100%','emitters',1798604489796,'admin','{"version":1,"kind":"emitters","seed":1,"emitters":[{"position":[8,4.5],"follow_pointer":false,"shape":"line","length":2,"angle":0,"radius":0.5,"rate":3,"burst":1,"direction":90,"spread":30,"speed":[2,4],"lifespan":[2,3],"mass":1,"particle":["spark","confetti"],"size":[3,6],"end_size":1,"softness":0,"stretch":0.03,"trail":0,"blend":"add","color":"#ffb45e","brightness":1,"fade_in":0,"fade_out":1,"flicker":0,"gradient":{"mode":"cosine","stops":[{"at":0,"color":"#2b6bff"},{"at":0.25,"color":"#19d3ff"},{"at":0.5,"color":"#b07cff"},{"at":0.75,"color":"#ff3d8b"},{"at":1,"color":"#ffb340"}],"a":[0.6,0.5,0.6],"b":[0.4,0.4,0.4],"c":[1,2,1],"d":[0,0.33,0.67],"red":[[0,0.15],[0.3,0.2],[0.4,1],[1,1]],"green":[[0,0.55],[0.35,0],[0.65,0.1],[1,0.85]],"blue":[[0,1],[0.45,1],[0.6,0.3],[1,0.25]],"color_by":"life"}}],"fireworks":{"rate":0,"rocket_speed":[10,12],"shell":"peony","sparks":3,"speed":[0.5,4],"lifespan":[1,1.8],"mass":1,"size":[2.5,4],"trail":0.3,"brightness":3,"flicker":0.7,"launches":[{"time":0.1,"position":[8,0],"velocity":[1,4],"aim":false,"shell":"ring","hue":200}]},"forces":[{"type":"gravity","vector":[0,-9.81]},{"type":"drag","coefficient":0.1}],"world":{"size":[16,9],"time_scale":1},"camera":{"zoom":1},"look":{"background":"#05060a","exposure":1,"bloom":0.5,"trails":0.1},"timeline":[]}');
INSERT INTO scenes VALUES(2,'lab','mechanics',1798604490258,'admin','{"version":1,"kind":"mechanics","seed":1,"particles":[{"color":"#ff00ff","mode":"dynamic","position":[1,2,9],"velocity":[0,1,0],"mass":2,"forces":[["-x","0","Math.sin(t)"]],"path_gives":"displacement","path":["0","0","0"],"acceleration":[0,0,0],"events":[]},{"mode":"kinematic","position":[0,0,1],"velocity":[0,0,0],"mass":1,"forces":[],"path_gives":"velocity","path":["t","0","0"],"acceleration":[0,0,0],"events":[]}],"interactions":[],"world":{"gravity":9.80665,"ground":true,"friction":0.1,"dt":0.001,"integrator":"verlet","time_scale":1},"camera":{"target":[0,0,0],"distance":13.674794331177344,"yaw":45,"pitch":21.446741521038035,"fov":60},"look":{"background":"#05060a","exposure":1,"bloom":0,"trails":16.67,"radius":0.5,"particles":true,"grid":true,"axes":true,"labels":true,"forces":"each","arrow_size":1},"timeline":[]}');
CREATE TABLE grants (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE, -- A token's name.
  hash TEXT NOT NULL UNIQUE, -- Of the secret, which is not stored.
  role TEXT NOT NULL,
  owner TEXT NOT NULL,
  max_sessions INTEGER,
  max_jobs INTEGER,
  max_job_frames INTEGER,
  max_disk_bytes INTEGER,
  created_at INTEGER NOT NULL,
  expires_at INTEGER,
  link_kind TEXT,
  link_subject TEXT, -- A session's id, or the name of one of the owner's scenes.
  link_maker TEXT, -- The token that made it, if that is a stored one.
  link_visitors INTEGER
) STRICT;
INSERT INTO grants VALUES(1,'ada','ad415c427421fa5e955e99d6e4b09e74cd81178a9f2583e5f63e192819dc34ce','user','ada',NULL,3,NULL,NULL,1798604490891,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE job_parts (
  job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  part INTEGER NOT NULL,
  priority INTEGER NOT NULL,             -- The job's, as is `maker`, so that a claim reads one index.
  maker TEXT NOT NULL DEFAULT '',
  state TEXT NOT NULL DEFAULT 'waiting', -- Or held, done, or for a join whose segments are being made again, blocked.
  appeal INTEGER NOT NULL DEFAULT 0,     -- To a worker that cannot go on from its last part. The highest goes first.
  lease TEXT,                            -- That holds it, or that made it.
  expires INTEGER,
  tries INTEGER NOT NULL DEFAULT 0,      -- Claims that are held, ran out or failed.
  redos INTEGER NOT NULL DEFAULT 0,      -- Times that a join has found segments missing.
  frames INTEGER NOT NULL DEFAULT 0,
  bytes INTEGER NOT NULL DEFAULT 0,
  checkpoint TEXT,                       -- The lease that stored the simulation as this part needs it.
  PRIMARY KEY (job, part)
) STRICT, WITHOUT ROWID;
INSERT INTO job_parts VALUES(5,0,5,'Carom 0.2.0, cpu','done',0,'6740a7743c57260b',2114174010612,1,0,120,15553,NULL);
INSERT INTO job_parts VALUES(5,1,5,'Carom 0.2.0, cpu','held',9223372036854775806,'4c15a2b018b6905d',2114174010708,1,0,0,0,NULL);
INSERT INTO job_parts VALUES(6,0,0,'','waiting',0,NULL,NULL,0,0,0,0,NULL);
INSERT INTO job_parts VALUES(7,0,0,'','waiting',0,NULL,NULL,0,0,0,0,NULL);
CREATE TABLE job_workers (
  id TEXT PRIMARY KEY,
  maker TEXT NOT NULL,
  job INTEGER,           -- Null while it is idle.
  pace INTEGER NOT NULL, -- Millionths of a frame a second.
  expires INTEGER NOT NULL
) STRICT;
INSERT INTO job_workers VALUES('5ed4bf5daadc8f60','Carom 0.2.0, cpu',4,0,2114174010594);
CREATE TABLE job_previews (
  job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  jpeg TEXT NOT NULL
) STRICT;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('scenes',2);
INSERT INTO sqlite_sequence VALUES('jobs',7);
INSERT INTO sqlite_sequence VALUES('grants',1);
CREATE INDEX jobs_by_status ON jobs (status, number);
CREATE INDEX jobs_by_end ON jobs (finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX jobs_by_delivery ON jobs (delivery_due) WHERE delivery_due IS NOT NULL;
CREATE INDEX job_labels_by_value ON job_labels (key, value, job);
CREATE TRIGGER count_changed_bytes AFTER UPDATE OF bytes ON jobs BEGIN
  UPDATE job_totals SET bytes = bytes + new.bytes - old.bytes;
END;
CREATE TRIGGER count_deleted_bytes AFTER DELETE ON jobs BEGIN
  UPDATE job_totals SET bytes = bytes - old.bytes;
END;
CREATE INDEX jobs_by_owner ON jobs (owner, number);
CREATE UNIQUE INDEX jobs_by_key ON jobs (owner, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX scenes_by_owner ON scenes (owner, number);
CREATE INDEX job_parts_waiting ON job_parts (priority DESC, job, appeal DESC, part) WHERE state = 'waiting';
CREATE INDEX job_parts_held ON job_parts (job, part) WHERE state = 'held';
CREATE INDEX jobs_by_maker ON jobs (maker) WHERE finished_at IS NULL AND maker <> '';
CREATE VIEW job_backlog AS SELECT
  (SELECT count(*) FROM job_parts WHERE state = 'waiting') +
  (SELECT CAST(coalesce(sum(segments - opened), 0) AS bigint) FROM jobs
    WHERE status IN ('queued', 'running') AND segments > opened) AS waiting,
  (SELECT count(*) FROM job_parts WHERE state = 'held') AS held,
  (SELECT count(*) FROM job_workers WHERE expires > unixepoch() * 1000) AS workers;
COMMIT;
PRAGMA user_version = 3;
