//! MikuMikuDance projects.

use std::path::Path;

use troupe_demo::pmx;
use troupe_protocol::import::{Content, Parent, Project, Summary, Wanted};
use troupe_protocol::pack::Clip;

use crate::samples::pmm::{self, NO_LINK};
use crate::samples::shift_jis;
use crate::{assert_says, assert_warns, checked, error, write};

const LONG: &str = "とても長い名前の右手のボーン";
const TRIANGLE: &str = "xof 0302txt 0064\nMesh { 3; 0;0;0;, 0;1;0;, 1;0;0;; 1; 3;0,1,2;; }";

pub fn sample() -> pmm::Project {
    let dancer = pmm::Model {
        id: 7,
        path: "C:\\Users\\誰か\\MMD\\UserFile\\Model\\踊り子.PMX",
        bones: vec![
            ("root", vec![(0, 0.0), (10, 1.0), (30, 3.0)]),
            (LONG, vec![(0, 0.0), (20, 2.0)]),
        ],
        ..Default::default()
    };
    let hat = pmm::Model {
        id: 2,
        path: "UserFile\\Model\\hat.pmx",
        bones: vec![("センター", vec![(0, 0.0)]), ("goal", vec![(0, 0.0)])],
        morphs: vec![("あ", vec![(0, 0.0), (5, 1.0)]), ("い", vec![(0, 0.0)])],
        goals: vec![1],
        rider: 0,
        states: vec![
            (0, (true, NO_LINK)),
            (8, (true, [7, 1])),
            (12, (false, [99, 0])),
        ],
    };
    let keys = vec![(0, ([7, 0], 0.0, 0)), (9, ([7, 0], 4.0, 25))];
    pmm::Project {
        models: vec![dancer, hat],
        accessories: vec![pmm::Accessory {
            path: "D:\\stuff\\mic.vac",
            keys,
        }],
        camera: vec![(0, 0.0), (40, 5.0)],
        gravity: vec![(0, 9.8), (50, 1.0)],
        music: "C:\\Music\\song.wav",
        ..Default::default()
    }
}

fn write_dancer(folder: &Path) {
    let mut model = pmx::Model::default();
    model.add_bone(pmx::Bone::new("root", [0.0; 3], pmx::NONE));
    model.add_bone(pmx::Bone::new(LONG, [0.0; 3], 0));
    write(folder, "userfile/model/踊り子.pmx", model.to_bytes());
}

fn open(folder: &Path, project: &pmm::Project) -> Result<(Project, Summary), String> {
    write(folder, "userfile/Project/show.pmm", project.to_bytes());
    let imported = troupe_import::open(&folder.join("userfile/Project/show.pmm"), Wanted::Anything);
    let imported = checked(imported.map_err(|it| it.to_string())?);
    let Content::Project(project) = imported.content else {
        panic!("no project")
    };
    Ok((*project, imported.summary))
}

fn bones(clip: &Clip) -> Vec<(&str, Vec<[f32; 2]>)> {
    let keys = |it: troupe_protocol::pack::Span| {
        it.of(&clip.bone_keys)
            .iter()
            .map(|key| [key.frame, key.translation[0]])
            .collect()
    };
    clip.bone_tracks
        .iter()
        .map(|it| (clip.name(it), keys(it.keys)))
        .collect()
}

#[test]
fn both_versions_give_the_keys_under_the_models_own_names() {
    for is_first_version in [false, true] {
        let (folder, mut sample) = (tempfile::tempdir().unwrap(), sample());
        write_dancer(folder.path());
        sample.models.pop();
        let (project, summary) = open(
            folder.path(),
            &pmm::Project {
                is_first_version,
                ..sample
            },
        )
        .unwrap();
        assert_warns(&summary, &[]);
        let [dancer, microphone] = &project.objects[..] else {
            panic!("{project:?}")
        };
        assert!(Path::new(&dancer.path).is_file());
        assert_eq!(
            bones(&dancer.motion),
            [
                ("root", vec![[0.0, 0.0], [10.0, 1.0], [30.0, 3.0]]),
                (LONG, vec![[0.0, 0.0], [20.0, 2.0]])
            ]
        );
        let (frame, place) = &microphone.places[1];
        assert_eq!((*frame, place.position[0], place.opacity), (9, 4.0, 0.75));
        assert_eq!(
            place.parent,
            Some(Parent {
                object: 0,
                bone: "root".into()
            })
        );
        assert_eq!(
            (
                project.view.camera_keys[1].target[0],
                project.view.camera_keys[1].curves[5]
            ),
            (5.0, [20, 20, 107, 107])
        );
        assert_eq!(
            project.gravities.get(1),
            (!is_first_version).then_some(&(50, [0.0, -10.0, 0.0]))
        );
        assert_eq!(
            summary.missing,
            ["D:\\stuff\\mic.vac", "C:\\Music\\song.wav"]
        );
    }
}

#[test]
fn a_missing_model_keeps_its_keys_and_its_outside_parent() {
    let folder = tempfile::tempdir().unwrap();
    write_dancer(folder.path());
    let (project, summary) = open(folder.path(), &sample()).unwrap();
    let hat = &project.objects[1];
    assert_eq!(
        (&*summary.missing[0], Path::new(&hat.path)),
        (
            "UserFile\\Model\\hat.pmx",
            &*folder.path().join("userfile/Model/hat.pmx")
        )
    );
    let counts = [
        hat.motion.morph_tracks.len(),
        hat.motion.ik_keys.len(),
        hat.motion.visibility_keys.len(),
    ];
    assert_eq!(counts, [1, 2, 2]);
    let parents = Vec::from_iter(
        hat.places
            .iter()
            .map(|(frame, it)| (*frame, it.parent.as_ref().map(|it| &*it.bone))),
    );
    assert_eq!(
        parents,
        [
            (0, None),
            (7, None),
            (8, Some(LONG)),
            (11, Some(LONG)),
            (12, None)
        ]
    );

    let old = pmm::Project {
        is_first_version: true,
        ..sample()
    };
    assert_says(
        &open(folder.path(), &old).unwrap_err(),
        &["show.pmm", "hat.pmx", "mmd-folder"],
    );
}

#[test]
fn the_emm_beside_it_comes_along() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "userfile/Effect/glow.fx", "");
    let map = "[Object]\r\nPmd1 = UserFile\\Model\\HAT.pmx\r\nAcs2 = gone.x\r\n[Effect]\r\nPmd1 = UserFile\\Effect\\glow.fx\r\n";
    write(folder.path(), "userfile/Project/SHOW.emm", map);
    let objects = open(folder.path(), &sample())
        .unwrap()
        .0
        .effects
        .unwrap()
        .objects;
    assert_eq!((objects.len(), &*objects[0].name), (1, "hat.pmx"));
    assert!(objects[0].assignments[0].choice.path().unwrap().is_file());
}

#[test]
fn a_vac_opens_its_accessory_however_its_lines_end() {
    for end in ["\r\n", "\n", "\r", " \n\n"] {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), "Mic.x", TRIANGLE);
        let lines = [
            "マイク",
            "mic.X",
            "1.5",
            "-0.5, -1.0,0.0",
            "0,90,0",
            "右手首",
            "// a comment",
        ];
        write(folder.path(), "mic.vac", shift_jis(&lines.join(end)));
        let summary = troupe_import::open(&folder.path().join("mic.vac"), Wanted::Model)
            .unwrap()
            .summary;
        let place = summary.place.unwrap();
        assert_eq!(
            (place.scale, place.position, place.rotation),
            (1.5, [-0.5, -1.0, 0.0], [0.0, 90.0, 0.0])
        );
        assert_eq!(
            (&*place.parent.unwrap().bone, summary.sources.len()),
            ("右手首", 2)
        );
    }
}

#[test]
fn a_project_that_is_cut_anywhere_says_so() {
    let bytes = sample().to_bytes();
    for length in (24..bytes.len() - 4).step_by(7) {
        match crate::open(&bytes[..length]) {
            Ok(imported) => assert_warns(&imported.summary, &[&["ends early"]]),
            Err(_) => assert_says(&error(&bytes[..length]), &["cut off"]),
        }
    }
}
