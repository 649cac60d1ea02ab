//! Reads the module tree of a crate, and follows each path to the module that defines its item.
//!
//! Modules for every system are read. Those that are only for tests are not.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use proc_macro2::{Spacing, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree};

/// The names along a path. Those of a module start below the crate's root.
type Names = Vec<String>;

/// Glob imports may lead in a circle, so a search gives up after following this many imports.
const LONGEST_CHAIN: usize = 6;

#[derive(Default)]
pub struct Crate {
    modules: BTreeMap<Names, Module>,
}

#[derive(Default)]
struct Module {
    /// The names of its own items, without its modules.
    items: BTreeSet<String>,
    /// What `use` brings in, by the name that it has here.
    aliases: Vec<(String, Names)>,
    globs: Vec<Names>,
    /// Every path that its code mentions.
    paths: BTreeSet<Names>,
    /// The type of each inherent `impl`, and its file.
    impls: Vec<(Names, PathBuf)>,
}

impl Crate {
    pub fn read(root: &Path) -> Self {
        let mut code = Self::default();
        code.add_file(Vec::new(), root, root.parent().unwrap());
        code
    }

    /// Pairs of a module and one that defines something that it names.
    pub fn imports(&self) -> impl Iterator<Item = (Names, Names)> {
        self.modules.iter().flat_map(move |(from, module)| {
            let found = (module.paths.iter()).filter_map(|path| self.resolve(from, path, 0));
            found.map(|(to, _)| (from.clone(), to))
        })
    }

    /// The full name of the type of each inherent `impl`, and the file that holds the block.
    pub fn inherent_impls(&self) -> impl Iterator<Item = (String, &Path)> {
        self.modules.iter().flat_map(move |(from, module)| {
            module.impls.iter().filter_map(|(path, file)| {
                let (mut names, item) = self.resolve(from, path, 0)?;
                names.push(item?);
                Some((names.join("::"), file.as_path()))
            })
        })
    }

    /// `folder` holds the files of the module's children.
    fn add_file(&mut self, names: Names, file: &Path, folder: &Path) {
        let text = std::fs::read_to_string(file).unwrap_or_else(|e| panic!("{file:?}: {e}"));
        let parsed = syn::parse_file(&text).unwrap_or_else(|e| panic!("{file:?}: {e}"));
        self.add_items(names, &parsed.items, file, folder);
    }

    fn add_items(&mut self, names: Names, items: &[Item], file: &Path, folder: &Path) {
        self.modules.entry(names.clone()).or_default();
        for item in items {
            let Item::Mod(child) = item else {
                self.modules.get_mut(&names).unwrap().add(item, file);
                continue;
            };
            if is_only_for_tests(&child.attrs) {
                continue;
            }
            let name = child.ident.to_string();
            let (inner, below) = (
                [&names[..], std::slice::from_ref(&name)].concat(),
                folder.join(&name),
            );
            if let Some((_, items)) = &child.content {
                self.add_items(inner, items, file, &below);
                continue;
            }
            let given = given_paths(&child.attrs);
            for path in given.iter().map(|path| file.with_file_name(path)) {
                self.add_file(inner.clone(), &path, path.parent().unwrap());
            }
            let usual = [below.with_extension("rs"), below.join("mod.rs")];
            match usual.iter().find(|path| path.is_file()) {
                Some(path) => self.add_file(inner, path, &below),
                None => assert!(!given.is_empty(), "{file:?}: no file for {name}"),
            }
        }
    }

    /// The module that a path leads to or into, and the item if it names one. `None` for a path
    /// that leaves the crate, or names a variable.
    fn resolve(
        &self,
        from: &Names,
        path: &[String],
        depth: usize,
    ) -> Option<(Names, Option<String>)> {
        let mut at = from.clone();
        for name in path {
            match name.as_str() {
                "crate" => at.clear(),
                "super" => _ = at.pop()?,
                "self" => {}
                _ => match self.look_up(&at, name, depth)? {
                    (module, None) => at = module,
                    item => return Some(item),
                },
            }
        }
        Some((at, None))
    }

    fn look_up(&self, at: &Names, name: &str, depth: usize) -> Option<(Names, Option<String>)> {
        let (module, child) = (&self.modules[at], [&at[..], &[name.into()]].concat());
        if self.modules.contains_key(&child) {
            return Some((child, None));
        } else if module.items.contains(name) {
            return Some((at.clone(), Some(name.into())));
        } else if depth == LONGEST_CHAIN {
            return None;
        }
        if let Some((_, path)) = module.aliases.iter().find(|(alias, _)| alias == name) {
            return self.resolve(at, path, depth + 1);
        }
        module
            .globs
            .iter()
            .find_map(|glob| match self.resolve(at, glob, depth + 1)? {
                (source, None) => self.look_up(&source, name, depth + 1),
                _ => None,
            })
    }
}

impl Module {
    fn add(&mut self, item: &Item, file: &Path) {
        let name = match item {
            Item::Const(it) => Some(&it.ident),
            Item::Enum(it) => Some(&it.ident),
            Item::Fn(it) => Some(&it.sig.ident),
            Item::Static(it) => Some(&it.ident),
            Item::Struct(it) => Some(&it.ident),
            Item::Trait(it) => Some(&it.ident),
            Item::Type(it) => Some(&it.ident),
            Item::Union(it) => Some(&it.ident),
            Item::Macro(it) => it.ident.as_ref(),
            _ => None,
        };
        self.items.extend(name.map(ToString::to_string));
        if let Item::Impl(block) = item
            && let (None, syn::Type::Path(of)) = (&block.trait_, &*block.self_ty)
        {
            self.impls.push((names_of(&of.path), file.into()));
        }
        self.visit_item(item);
    }

    fn add_use(&mut self, mut path: Names, tree: &UseTree) {
        let (name, alias) = match tree {
            UseTree::Path(it) => {
                path.push(it.ident.to_string());
                return self.add_use(path, &it.tree);
            }
            UseTree::Group(it) => {
                return (it.items.iter()).for_each(|it| self.add_use(path.clone(), it));
            }
            UseTree::Glob(_) => {
                self.paths.insert(path.clone());
                return self.globs.push(path);
            }
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
        };
        path.extend((name != "self").then(|| name.to_string()));
        let alias = alias.or(path.last().cloned()).unwrap_or_default();
        self.paths.insert(path.clone());
        self.aliases.push((alias, path));
    }

    /// The input of a macro has no fixed grammar, so paths and types are picked from its tokens.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Names::new(), 0);
        for token in tokens {
            match &token {
                TokenTree::Punct(it)
                    if it.as_char() == ':' && (colons == 1 || it.spacing() == Spacing::Joint) =>
                {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(name) if colons == 2 => path.push(name.to_string()),
                TokenTree::Ident(name) => {
                    if path == ["struct"] || path == ["enum"] {
                        self.items.insert(name.to_string());
                    }
                    path = vec![name.to_string()];
                }
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                _ => path.clear(),
            }
            colons = 0;
            if path.len() > 1 {
                self.paths.insert(path.clone());
            }
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        // A lone word in lower case is nearly always a variable.
        let names = names_of(path);
        if names.len() > 1
            || names
                .iter()
                .all(|name| name.starts_with(char::is_uppercase))
        {
            self.paths.insert(names);
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_tokens(call.tokens.clone());
    }

    /// `pub(in path)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn names_of(path: &syn::Path) -> Names {
    Vec::from_iter(path.segments.iter().map(|it| it.ident.to_string()))
}

fn is_only_for_tests(attributes: &[Attribute]) -> bool {
    let mut lists = attributes
        .iter()
        .filter_map(|it| it.meta.require_list().ok());
    lists.any(|list| {
        let condition = list.tokens.to_string().replace(' ', "");
        list.path.is_ident("cfg") && (condition == "test" || condition.starts_with("all(test,"))
    })
}

/// The files that `#[path]` names, also inside `#[cfg_attr]`.
fn given_paths(attributes: &[Attribute]) -> Vec<String> {
    let conditional = attributes
        .iter()
        .filter(|it| it.path().is_ident("cfg_attr"));
    let parser = syn::punctuated::Punctuated::<syn::Meta, syn::Token![,]>::parse_terminated;
    let conditional = conditional.flat_map(|it| it.parse_args_with(parser).unwrap());
    let all = attributes
        .iter()
        .map(|it| it.meta.clone())
        .chain(conditional);
    Vec::from_iter(all.filter_map(|meta| match meta {
        syn::Meta::NameValue(syn::MetaNameValue {
            path,
            value:
                syn::Expr::Lit(syn::ExprLit {
                    lit: syn::Lit::Str(file),
                    ..
                }),
            ..
        }) if path.is_ident("path") => Some(file.value()),
        _ => None,
    }))
}
