use std::fs;

use slotlint_analysis::Resolver;
use tempfile::TempDir;

use crate::Project;

const ANY: u32 = u32::MAX;

struct Fixture {
    project: Project,
    _folder: TempDir,
}

/// Each entry is a path, then any text after a space.
fn fixture(files: &[&str]) -> Fixture {
    let folder = tempfile::tempdir().unwrap();
    for file in files {
        let (path, text) = file.split_once(' ').unwrap_or((file, ""));
        let path = folder.path().join("shop").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    Fixture { project: Project::open(&folder.path().join("shop")).unwrap(), _folder: folder }
}

impl Fixture {
    /// Each case is a specifier and the paths that it leads to.
    #[track_caller]
    fn resolves(&self, from: &str, cases: &[(&str, &str)]) {
        let sources = &self.project.tree.sources;
        for (specifier, expected) in cases {
            let files = self.project.imports.resolve(sources.find(from).unwrap(), specifier);
            let paths: Vec<&str> = files.iter().map(|&id| sources.file(id).path.as_str()).collect();
            assert_eq!(paths.join(" "), *expected, "`{specifier}` from {from}");
        }
    }

    fn version(&self, from: &str, package: &str) -> Option<[u32; 3]> {
        self.project.imports.version(self.project.tree.sources.find(from).unwrap(), package)
    }
}

#[test]
fn python_packages_and_relative_imports() {
    let project = fixture(&[
        "src/app/__init__.py",
        "src/app/keys.py",
        "src/app/redis.py",
        "src/app/api/__init__.py",
        "src/app/api/views.py",
        "src/app/plain/names.py",
        "manage.py",
    ]);
    project.resolves(
        "src/app/api/views.py",
        &[
            ("app", "src/app/__init__.py"),
            ("app.keys", "src/app/keys.py"),
            ("app.redis", "src/app/redis.py"),
            ("app.plain", ""),
            ("app.plain.names", "src/app/plain/names.py"),
            (".", "src/app/api/__init__.py"),
            ("..keys", "src/app/keys.py"),
            (".views", ""),
            ("......keys", ""),
        ],
    );
    project.resolves("src/app/keys.py", &[("redis", ""), (".redis", "src/app/redis.py")]);
    project.resolves("manage.py", &[("app.keys", "src/app/keys.py")]);
}

#[test]
fn python_scripts_import_siblings_unless_those_wrap_a_library() {
    let project = fixture(&[
        "jobs/run.py",
        "jobs/keys.py",
        "keys.py",
        "jobs/redis.py from redis.asyncio import Redis",
        "jobs/boto3.py import boto3",
    ]);
    project.resolves(
        "jobs/run.py",
        &[("keys", "jobs/keys.py"), ("redis", ""), ("boto3", ""), ("shop.keys", "keys.py")],
    );
}

#[test]
fn only_an_outermost_python_package_is_taken_for_a_scripts_folder() {
    let project = fixture(&[
        "app/__init__.py",
        "app/keys.py",
        "app/links/__init__.py",
        "app/links/jira.py",
        "app/links/sync.py",
    ]);
    project.resolves("app/links/sync.py", &[("keys", "app/keys.py"), ("jira", "")]);
}

#[test]
fn python_monorepos_prefer_the_nearest_root_and_never_guess_between_equals() {
    let project = fixture(&[
        "libs/common/src/common/keys.py",
        "libs/store/store/__init__.py",
        "services/a/app/__init__.py",
        "services/a/app/main.py",
        "services/b/app/__init__.py",
        "services/b/app/only_b.py",
        "tools/run.py",
    ]);
    project.resolves(
        "services/a/app/main.py",
        &[
            ("common.keys", "libs/common/src/common/keys.py"),
            ("store", "libs/store/store/__init__.py"),
            ("app", "services/a/app/__init__.py"),
            ("app.only_b", ""),
        ],
    );
    project.resolves("tools/run.py", &[("app", "")]);
}

#[test]
fn javascript_relative_imports_survive_broken_manifests() {
    let project = fixture(&[
        "package.json {{ template }}",
        "tsconfig.json {",
        "a.ts",
        "keys.ts",
        "old.cjs",
        "lib/index.js",
        "view.tsx",
        "user.service.ts",
        "data.json {}",
    ]);
    project.resolves(
        "a.ts",
        &[
            ("./keys", "keys.ts"),
            ("./keys.js", "keys.ts"),
            ("./old.cjs", "old.cjs"),
            ("./lib", "lib/index.js"),
            ("./view.js", "view.tsx"),
            ("./user.service", "user.service.ts"),
            ("./data.json", ""),
            ("./a", ""),
            ("ioredis", ""),
            ("node:fs", ""),
        ],
    );
}

#[test]
fn typescript_aliases_hold_when_an_extended_package_is_missing() {
    let project = fixture(&[
        r##"package.json {"imports": {"#keys": "./dist/keys.js"}, "dependencies": {"redis": "^4"}}"##,
        r#"tsconfig.json {"extends": ["@tsconfig/node20/tsconfig.json", "./config/base"], /* c */ }"#,
        r#"config/base.json {"compilerOptions": {"baseUrl": "../src", "paths": {"@app/*": ["app/*"]}}}"#,
        "src/main.ts",
        "src/keys.ts",
        "src/redis.ts",
        "src/app/cart.ts",
        r#"web/jsconfig.json {"compilerOptions": {"paths": {"$lib/*": ["./shared/*"]}}}"#,
        "web/page.js",
        "web/shared/names.js",
    ]);
    project.resolves(
        "src/main.ts",
        &[
            ("@app/cart", "src/app/cart.ts"),
            ("keys", "src/keys.ts"),
            ("#keys", "src/keys.ts"),
            ("@/keys", "src/keys.ts"),
            ("redis", ""),
        ],
    );
    project.resolves("web/page.js", &[("$lib/names", "web/shared/names.js")]);
}

#[test]
fn workspace_packages_resolve_to_source_without_an_install_or_a_build() {
    let project = fixture(&[
        r#"apps/api/package.json {"dependencies": {"@shop/keys": "workspace:*", "redis": "^4.6.0", "aka": "file:../../packages/main"}}"#,
        r#"apps/api/tsconfig.json {"extends": "@shop/config/base.json"}"#,
        "apps/api/main.ts",
        r#"packages/config/package.json {"name": "@shop/config"}"#,
        r#"packages/config/base.json {"compilerOptions": {"paths": {"names": ["../keys/src/user.ts"]}}}"#,
        r#"packages/keys/package.json {"name": "@shop/keys", "exports": {".": {"types": "./dist/entry.d.ts", "import": "./dist/esm/entry.mjs"}, "./k/*": "./dist/*.js"}}"#,
        "packages/keys/src/entry.ts",
        "packages/keys/src/user.ts",
        "packages/keys/dist/user.js",
        r#"packages/main/package.json {"name": "main", "main": "lib/start.js"}"#,
        "packages/main/src/start.ts",
        r#"packages/bundled/package.json {"name": "bundled", "main": "dist/bundled.umd.js"}"#,
        "packages/bundled/src/index.ts",
        r#"packages/redis/package.json {"name": "redis", "version": "1.0.0"}"#,
        "packages/redis/index.js",
    ]);
    project.resolves(
        "apps/api/main.ts",
        &[
            ("@shop/keys", "packages/keys/src/entry.ts"),
            ("@shop/keys/k/user", "packages/keys/src/user.ts"),
            ("main", "packages/main/src/start.ts"),
            ("aka", "packages/main/src/start.ts"),
            ("bundled", "packages/bundled/src/index.ts"),
            ("names", "packages/keys/src/user.ts"),
            ("redis", ""),
        ],
    );
}

#[test]
fn files_in_memory_can_be_imported_until_they_are_removed() {
    let mut fixture = fixture(&["main.ts"]);
    let unsaved = fixture.project.root().join("new/keys.ts");
    fixture.resolves("main.ts", &[("./new/keys", "")]);
    fixture.project.set_text(&unsaved, String::new());
    fixture.resolves("main.ts", &[("./new/keys", "new/keys.ts")]);
    fixture.project.reload(&unsaved);
    fixture.resolves("main.ts", &[("./new/keys", "")]);
}

#[cfg(unix)]
#[test]
fn links_inside_the_project_lead_to_their_targets() {
    let mut fixture = fixture(&["app/main.ts", "app/main.py", "shared/keys.ts", "shared/keys.py"]);
    let root = fixture.project.root().to_owned();
    std::os::unix::fs::symlink("../shared", root.join("app/common")).unwrap();
    fixture.project = Project::open(&root).unwrap();
    fixture.resolves("app/main.ts", &[("./common/keys", "shared/keys.ts")]);
    fixture.resolves("app/main.py", &[("common.keys", "shared/keys.py")]);
}

#[test]
fn go_modules_and_replacements() {
    let project = fixture(&[
        "api/go.mod module example.com/api // x\nrequire (\n\tgithub.com/redis/go-redis/v9 v9.5.1 // indirect\n\tgithub.com/redis/rueidis v1.0.1\n)\nreplace old.example/names v1.0.0 => ../names\nreplace github.com/redis/rueidis => example.com/fork v1.0.9",
        "api/main.go",
        "api/keys/a.go",
        "api/keys/b.go",
        "api/keys/deep/c.go",
        "api/redis/r.go",
        "lib/go.mod module example.com/api/lib",
        "lib/lib.go",
        "names/names.go",
    ]);
    project.resolves(
        "api/main.go",
        &[
            ("example.com/api/keys", "api/keys/a.go api/keys/b.go"),
            ("example.com/api/lib", "lib/lib.go"),
            ("old.example/names", "names/names.go"),
            ("example.com/apikeys", ""),
            ("other.example/redis", ""),
        ],
    );
    assert_eq!(project.version("api/main.go", "github.com/redis/go-redis/v9"), Some([9, 5, 1]));
    assert_eq!(project.version("api/main.go", "github.com/redis/rueidis"), Some([1, 0, 9]));
    assert_eq!(project.version("lib/lib.go", "github.com/redis/go-redis/v9"), None);
}

#[test]
fn go_without_a_module_matches_the_end_of_the_path() {
    let project = fixture(&[
        "cmd/main.go",
        "internal/keys/k.go",
        "keys/k.go",
        "redis/r.go",
        "errors/e.go",
        "json/j.go",
    ]);
    project.resolves(
        "cmd/main.go",
        &[
            ("example.com/app/internal/keys", "internal/keys/k.go"),
            ("app/redis", "redis/r.go"),
            ("github.com/gomodule/redigo/redis", ""),
            ("github.com/pkg/errors", ""),
            ("errors", ""),
            ("encoding/json", ""),
        ],
    );
}

#[test]
fn npm_versions_come_from_the_lock_file_within_the_range() {
    let manifest = r#"app/package.json {"dependencies": {"redis": "^4.6.0"}}"#;
    assert_eq!(fixture(&[manifest, "app/a.js"]).version("app/a.js", "redis"), Some([4, ANY, ANY]));
    for lock in [
        r#"package-lock.json {"packages": {"node_modules/redis": {"version": "5.1.0"}, "app/node_modules/redis": {"version": "4.6.7"}, "node_modules/x/node_modules/redis": {"version": "4.7.0"}}}"#,
        r#"package-lock.json {"dependencies": {"redis": {"version": "4.6.7"}}}"#,
        "yarn.lock redis@^4.6.0:\r\n  version \"4.6.7\"\r\nredis@^5:\r\n  version \"5.1.0\"",
        "yarn.lock \"redis@npm:^4.6.0\":\n  version: 4.6.7\n\"redis-errors@npm:^4\":\n  version: 4.9.0",
        "pnpm-lock.yaml packages:\n  redis@4.6.7:\n  redis@5.1.0:",
        "pnpm-lock.yaml packages:\n  /redis/4.6.7:",
    ] {
        let project = fixture(&[manifest, lock, "app/a.js", "app/a.py"]);
        assert_eq!(project.version("app/a.js", "redis"), Some([4, 6, 7]), "{lock}");
        assert_eq!(project.version("app/a.py", "redis"), None);
    }
}

#[test]
fn python_versions() {
    for (manifest, expected) in [
        (
            "requirements.txt django-redis==1.0\nRedis[hiredis]==5.0.1 \\\n  --hash=sha256:1",
            Some([5, 0, 1]),
        ),
        ("requirements/base.txt redis>=4,<6 ; python_version < \"3\"", Some([5, ANY, ANY])),
        ("requirements-dev.txt redis>=4", None),
        ("pyproject.toml [project]\ndependencies = [\"redis~=5.2\"]", Some([5, ANY, ANY])),
        (
            "pyproject.toml [tool.poetry.dependencies]\nredis = { version = \"^4.5\" }",
            Some([4, ANY, ANY]),
        ),
        ("uv.lock [[package]]\nname = \"redis\"\nversion = \"6.2.0\"", Some([6, 2, 0])),
        (r#"Pipfile.lock {"default": {"redis": {"version": "==4.3.4"}}}"#, Some([4, 3, 4])),
        ("pyproject.toml not toml", None),
    ] {
        assert_eq!(
            fixture(&[manifest, "app/a.py"]).version("app/a.py", "redis"),
            expected,
            "{manifest}"
        );
    }
}
