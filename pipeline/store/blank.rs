//! A new store is a copy of an empty one, as migrating takes longer than most small sweeps.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// What the migrations make of an empty file, in Zstandard. The test below writes it.
const IMAGE: &[u8] = include_bytes!("../../schema/blank.db.zst");
/// Unpacking in one step spares the decoder a window of megabytes.
const MAX_IMAGE_BYTES: usize = 1 << 19;

/// The store appears whole or not at all, and never in place of another file.
pub(super) fn create(path: &Path) -> io::Result<()> {
    let mut file = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o644))
        .tempfile_in(path.parent().unwrap_or(path))?;
    io::Write::write_all(&mut file, &zstd::bulk::decompress(IMAGE, MAX_IMAGE_BYTES)?)?;
    file.as_file().sync_data()?;
    Ok(file.persist_noclobber(path).map(drop)?)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use rusqlite::types::Value;

    use super::*;
    use crate::store::Store;

    fn contents(path: &Path) -> Vec<Vec<Value>> {
        let store = Store::open_read_only(path).unwrap();
        let tables = "sqlite_schema sqlite_stat1 pragma_user_version pragma_journal_mode";
        let rows = tables.split(' ').flat_map(|table| {
            let mut statement =
                store.connection.prepare(&format!("SELECT * FROM {table}")).unwrap();
            let columns = 0..statement.column_count();
            let rows =
                statement.query_map([], |row| columns.clone().map(|at| row.get(at)).collect());
            Vec::from_iter(rows.unwrap().map(Result::unwrap))
        });
        rows.collect()
    }

    #[test]
    fn the_image_is_what_the_migrations_make() {
        let folder = tempfile::tempdir().unwrap();
        let [copied, migrated] = ["copied.db", "migrated.db"].map(|name| folder.path().join(name));
        fs::write(&migrated, b"").unwrap();
        Store::open_for_writing(&migrated).unwrap();
        if std::env::var_os("SPVSWEEP_BLESS").is_some() {
            let image = zstd::encode_all(&fs::read(&migrated).unwrap()[..], 19).unwrap();
            let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("schema/blank.db.zst");
            return fs::write(path, image).unwrap();
        }
        create(&copied).unwrap();
        assert!(contents(&copied) == contents(&migrated), "run this test with SPVSWEEP_BLESS=1");
        assert!(create(&migrated).is_err());
    }
}
