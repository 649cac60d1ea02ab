//! The bones that every human figure has, whatever its file calls them.

/// One of VRM's humanoid bones. Parents come before their children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HumanBone(u8);

macro_rules! bones {
    ([$($middle:expr,)*] [$(($name:literal, $mmd:literal, $parent:literal),)*]) => {[
        $($middle,)*
        $((concat!("left", $name), concat!("左", $mmd), $parent),)*
        $((
            concat!("right", $name),
            concat!("右", $mmd),
            if $parent < HumanBone::FIRST_LEFT { $parent } else { $parent + HumanBone::PER_SIDE },
        ),)*
    ]};
}

/// The name in VRM 1.0, the name in MMD, and the parent.
const BONES: [(&str, &str, u8); HumanBone::COUNT] = bones!(
    [
        ("hips", "下半身", 0),
        ("spine", "上半身", 0),
        ("chest", "上半身2", 1),
        ("upperChest", "上半身3", 2),
        ("neck", "首", 3),
        ("head", "頭", 4),
        ("jaw", "あご", 5),
    ] [
        ("Eye", "目", 5),
        ("UpperLeg", "足", 0),
        ("LowerLeg", "ひざ", 8),
        ("Foot", "足首", 9),
        ("Toes", "足先EX", 10),
        ("Shoulder", "肩", 3),
        ("UpperArm", "腕", 12),
        ("LowerArm", "ひじ", 13),
        ("Hand", "手首", 14),
        ("ThumbMetacarpal", "親指０", 15),
        ("ThumbProximal", "親指１", 16),
        ("ThumbDistal", "親指２", 17),
        ("IndexProximal", "人指１", 15),
        ("IndexIntermediate", "人指２", 19),
        ("IndexDistal", "人指３", 20),
        ("MiddleProximal", "中指１", 15),
        ("MiddleIntermediate", "中指２", 22),
        ("MiddleDistal", "中指３", 23),
        ("RingProximal", "薬指１", 15),
        ("RingIntermediate", "薬指２", 25),
        ("RingDistal", "薬指３", 26),
        ("LittleProximal", "小指１", 15),
        ("LittleIntermediate", "小指２", 28),
        ("LittleDistal", "小指３", 29),
    ]
);

impl HumanBone {
    pub const COUNT: usize = 55;
    const FIRST_LEFT: u8 = 7;
    const PER_SIDE: u8 = 24;

    pub const HIPS: Self = Self(0);
    pub const SPINE: Self = Self(1);
    pub const CHEST: Self = Self(2);
    pub const NECK: Self = Self(4);
    pub const HEAD: Self = Self(5);
    /// Left, then right.
    pub const EYES: [Self; 2] = Self::pair(7);
    pub const UPPER_LEGS: [Self; 2] = Self::pair(8);
    pub const LOWER_LEGS: [Self; 2] = Self::pair(9);
    pub const FEET: [Self; 2] = Self::pair(10);
    pub const SHOULDERS: [Self; 2] = Self::pair(12);
    pub const UPPER_ARMS: [Self; 2] = Self::pair(13);
    pub const LOWER_ARMS: [Self; 2] = Self::pair(14);
    pub const HANDS: [Self; 2] = Self::pair(15);

    const fn pair(left: u8) -> [Self; 2] {
        [Self(left), Self(left + Self::PER_SIDE)]
    }

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..Self::COUNT as u8).map(Self)
    }

    /// By its name in VRM 1.0, in any case.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|bone| bone.name().eq_ignore_ascii_case(name))
    }

    /// By its name in VRM 0.x and in Unity, which count the joints of a thumb differently.
    pub fn named_in_unity(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let name = name.replace("thumbproximal", "thumbmetacarpal");
        Self::named(&name.replace("thumbintermediate", "thumbproximal"))
    }

    /// As Unity spells it.
    pub fn unity_name(self) -> String {
        let name = self.name().replace("ThumbProximal", "ThumbIntermediate");
        let name = name.replace("ThumbMetacarpal", "ThumbProximal");
        name[..1].to_ascii_uppercase() + &name[1..]
    }

    /// The same bone on the other side.
    pub fn opposite(self) -> Self {
        Self(match self.0.checked_sub(Self::FIRST_LEFT) {
            Some(sided) => Self::FIRST_LEFT + (sided + Self::PER_SIDE) % (2 * Self::PER_SIDE),
            None => self.0,
        })
    }

    /// Its place in [`HumanBone::all`].
    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn name(self) -> &'static str {
        BONES[self.index()].0
    }

    pub fn mmd_name(self) -> &'static str {
        BONES[self.index()].1
    }

    pub fn parent(self) -> Option<Self> {
        (self != Self::HIPS).then(|| Self(BONES[self.index()].2))
    }

    /// Its parent first, and the hips last.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |bone| bone.parent())
    }
}
