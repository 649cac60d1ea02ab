//! The secret that a WebSocket's client has to show. It is made once for each user.

use std::io::Write;

use anyhow::{Context, Result, ensure};

use crate::preferences::settings_folder;

const VARIABLE: &str = "TROUPE_TOKEN";
const SHORTEST: usize = 16;

pub fn token() -> Result<String> {
    let (token, from) = match std::env::var(VARIABLE) {
        Ok(token) => (token, VARIABLE.into()),
        Err(_) => {
            let folder = settings_folder().with_context(|| {
                format!("there is no folder to keep a token in. Set {VARIABLE}")
            })?;
            let path = folder.join("token");
            let read = || {
                if !path.exists() {
                    let mut secret = [0; 16];
                    getrandom::fill(&mut secret).map_err(anyhow::Error::msg)?;
                    std::fs::create_dir_all(&folder)?;
                    // Such a file can be read by its owner alone.
                    let mut file = tempfile::NamedTempFile::new_in(&folder)?;
                    writeln!(file, "{:032x}", u128::from_le_bytes(secret))?;
                    // If another show has just made one, that holds.
                    let _ = file.persist_noclobber(&path);
                }
                anyhow::Ok(std::fs::read_to_string(&path)?)
            };
            (
                read().with_context(|| {
                    format!(
                        "{}: cannot keep a token here. Set {VARIABLE}",
                        path.display()
                    )
                })?,
                path.display().to_string(),
            )
        }
    };
    let token = token.trim_start_matches('\u{feff}').trim();
    ensure!(
        token.len() >= SHORTEST
            && token
                .bytes()
                .all(|it| it.is_ascii_alphanumeric() || b"-_.~".contains(&it)),
        "{from}: a token has at least {SHORTEST} letters, digits, - or _, and nothing else"
    );
    Ok(token.into())
}
