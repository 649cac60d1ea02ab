//! `check`: what a file holds, what was repaired, and which tracks a model cannot play.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};
use troupe_protocol::effect::{Choice, EffectFile};
use troupe_protocol::import::{Content, Imported, Summary, Wanted};
use troupe_protocol::{print_with, printable};

#[derive(clap::Args, Debug)]
pub struct CheckArgs {
    /// A model, motion, project, effect, image, piece of music, archive or folder. With a model and motions, in any
    /// order, the tracks that do not bind are listed
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// All its text is safe to print.
#[derive(Serialize)]
struct Report {
    file: String,
    kind: String,
    name: String,
    comment: String,
    #[serde(serialize_with = "as_object")]
    counts: Vec<(String, u64)>,
    warnings: Vec<String>,
    /// The files of a project that were not found.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing: Vec<String>,
    /// The titles of a model's own clips.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    clips: Vec<String>,
    /// Of a motion that was checked with a model.
    #[serde(skip_serializing_if = "Option::is_none")]
    unbound_tracks: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    motions: Vec<Report>,
}

/// Prints a report, or fails if a file cannot be played.
pub(crate) fn check(args: CheckArgs) -> anyhow::Result<()> {
    let (mut subject, mut motions) = (None, Vec::new());
    for path in &args.files {
        let wanted = match subject {
            None => Wanted::Anything,
            Some(_) => Wanted::Motion,
        };
        let mut imported = troupe_import::open(path, wanted)?;
        if matches!(imported.content, Content::Music) {
            imported = troupe_import::open(path, Wanted::Sound)?;
        }
        match imported.content {
            Content::Motion(_) => motions.push((path, imported)),
            _ => subject = Some((path, imported)),
        }
    }
    let (path, Imported { summary, content }) = subject.unwrap_or_else(|| motions.remove(0));
    let mut report = Report::new(path, &summary);
    if let Content::Model(model) = &content {
        report.clips = model
            .clips
            .iter()
            .map(|clip| printable(clip.title()))
            .collect();
    }
    if let Content::Effect(file) = &content {
        check_effect(path, file, &mut HashSet::from([path.clone()]))?;
    }
    for (path, imported) in motions {
        let mut motion = Report::new(path, &imported.summary);
        if let (Content::Model(model), Content::Motion(clip)) = (&content, &imported.content) {
            let tracks = troupe_animation::unbound_tracks(&model.rig, clip);
            let tracks: Vec<_> = tracks.iter().map(|name| printable(name)).collect();
            if !tracks.is_empty() {
                report.warnings.push(format!(
                    "tracks of {} that do not bind, as no one bone or morph has their name: \"{}\"",
                    motion.file,
                    tracks.join("\", \"")
                ));
            }
            motion.unbound_tracks = Some(tracks);
        }
        report.motions.push(motion);
    }

    Ok(print_with(|out| match args.json {
        true => writeln!(out, "{}", serde_json::to_string(&report)?),
        false => report.print(out),
    })?)
}

/// Fails if a pass cannot be drawn, here or in an effect that its offscreen targets are drawn with.
fn check_effect(path: &Path, file: &EffectFile, seen: &mut HashSet<PathBuf>) -> anyhow::Result<()> {
    for pass in file.effect.techniques.iter().flat_map(|it| &it.passes) {
        if let Some(flaw) = pass.flaw() {
            let (path, name) = (path.display(), &pass.name);
            anyhow::bail!(printable(&format!(
                "{path}: the pass `{name}` cannot be drawn: {flaw}."
            )));
        }
    }
    for rule in &file.rules {
        if let Some(Choice::File(path)) = &rule.choice
            && seen.insert(dunce::canonicalize(path).unwrap_or(path.into()))
            && let Content::Effect(file) =
                troupe_import::open(path.as_ref(), Wanted::Effect)?.content
        {
            check_effect(path.as_ref(), &file, seen)?;
        }
    }
    Ok(())
}

impl Report {
    fn new(path: &Path, summary: &Summary) -> Self {
        let comment: Vec<_> = summary.comment.trim().lines().map(printable).collect();
        Self {
            file: printable(&path.to_string_lossy()),
            kind: summary.kind.clone(),
            name: printable(&summary.name),
            comment: comment.join("\n"),
            counts: summary.counts.clone(),
            warnings: summary.warnings.iter().map(|w| printable(w)).collect(),
            missing: summary.missing.iter().map(|it| printable(it)).collect(),
            clips: Vec::new(),
            unbound_tracks: None,
            motions: Vec::new(),
        }
    }

    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}: {}", self.file, self.kind.to_uppercase())?;
        let mut row = |label: &str, value: &str| writeln!(out, "  {label:<16} {value}");
        if !self.name.is_empty() {
            row("name", &self.name)?;
        }
        // Authors put their terms of use here.
        for (number, line) in self.comment.lines().enumerate() {
            row(if number == 0 { "comment" } else { "" }, line)?;
        }
        for (name, count) in &self.counts {
            row(&name.replace('_', " "), &count.to_string())?;
        }
        for path in &self.missing {
            row("missing", path)?;
        }
        for clip in &self.clips {
            row("clip", clip)?;
        }
        if let Some(tracks) = &self.unbound_tracks {
            row("unbound tracks", &tracks.len().to_string())?;
        }
        for warning in &self.warnings {
            writeln!(out, "  warning: {warning}")?;
        }
        self.motions.iter().try_for_each(|motion| motion.print(out))
    }
}

fn as_object<S: Serializer>(counts: &[(String, u64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(counts.iter().map(|(name, count)| (name, count)))
}
