# Copies a Git repository without its secrets, in two steps. It runs in a container that can write only in $work.
# usage: STEP SOURCE WORK
set -eu
step=$1 source=$2 work=$3
# Git only ever opens the copy, whose config names no program to run.
export GIT_DIR="$work/git" GIT_WORK_TREE="$work" GIT_NO_REPLACE_OBJECTS=1
cd "$work"

without_credentials='s#://[^/ ]*@#://#g'
harmless_settings='^(core\.(repositoryformatversion|filemode|bare|ignorecase|symlinks|autocrlf|eol|worktree|sparsecheckout.*)|extensions\.(objectformat|refstorage)|branch\..*\.(remote|merge)|remote\..*\.(url|fetch)|submodule\..*\.(url|active))$'

# Copies all but the objects, and lists those in `objects`, `committed` and `staged`.
list() {
  if [ "$(du -sm "$source/objects/" | cut -f1)" -gt 1024 ]; then
    echo "it is larger than 1 GiB" >&2
    exit 1
  fi
  mkdir -p git/objects/info git/objects/pack git/refs
  # Anything else may hold a file's content or a credential: LFS objects, patches, hooks, FETCH_HEAD.
  (
    cd "$source"
    for name in HEAD ORIG_HEAD MERGE_HEAD index sharedindex.* packed-refs refs reftable logs shallow info/exclude \
      worktrees/*/HEAD worktrees/*/index worktrees/*/commondir worktrees/*/gitdir worktrees/*/reftable; do
      if [ -e "$name" ]; then cp -RLp --parents "$name" "$work/git"; fi
    done
  )
  chmod -R u+w git
  if [ -d git/logs ]; then find git/logs -type f -exec sed -E -i "$without_credentials" {} +; fi
  GIT_DIR=none git config --file "$source/config" --get-regexp "$harmless_settings" | sed -E "$without_credentials" |
    while read -r name value; do GIT_DIR=none git config --file git/config --add "$name" "${value:-true}"; done
  printf '%s\n' "$source/objects" >git/objects/info/alternates

  git rev-list --all --reflog --indexed-objects --objects --no-object-names --missing=allow-any >reachable
  git cat-file --batch-check='%(objectname) %(objecttype)' <reachable >objects
  git rev-list --all --reflog >commits
  git diff-tree --stdin --root -r -c --raw --no-abbrev --no-renames --no-commit-id -z <commits >committed
  git ls-files --stage -z >staged
}

# Packs the objects in `kept`, and lets an empty file stand in for each in `withheld`.
pack() {
  git pack-objects --quiet --window=0 --compression=1 --delta-base-offset git/objects/pack/pack <kept >/dev/null
  rm git/objects/info/alternates
  empty=$(git hash-object -w --stdin </dev/null)
  sed "/^$empty\$/d; s#.*#update refs/replace/& $empty#" withheld | git update-ref --stdin
  # These files are blank in the shell, which is no change of the user's.
  if [ -s blanked ]; then git update-index --assume-unchanged -z --stdin <blanked; fi
}

"$step"
