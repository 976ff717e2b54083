# Runs the agent on the suite for each pull request, and compares that run with a run of the commit that it merges into.
# `thinkingbox ci` writes this file as .github/workflows/thinkingbox.yml. Make the check "gate" a required one.
name: thinkingbox

on:
  pull_request:
  push:
    branches: ["main"]
  workflow_dispatch:

env:
  SUITE: "suite"
  THINKINGBOX: "./vendor/thinkingbox" # What pip installs.
  PYTHON_VERSION: "3.12"

permissions: {}

concurrency:
  group: thinkingbox-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      actions: read
      contents: read
    outputs:
      commits: ${{ steps.plan.outputs.commits }}
      base: ${{ steps.plan.outputs.base }}
      base_run: ${{ steps.plan.outputs.base_run }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
          persist-credentials: false
      - name: Find the baseline
        id: plan
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          commits="[\"$GITHUB_SHA\"]"
          if [ "$GITHUB_EVENT_NAME" = pull_request ]; then
            base=$(git rev-parse HEAD^1)
            # Any pull request can upload an artifact of this name, so it counts only if that very commit made it here.
            stored=$(gh api --paginate "repos/$GITHUB_REPOSITORY/actions/artifacts?name=thinkingbox-$base" --jq "
              .artifacts[] | select(.expired | not) | .workflow_run
              | select(.head_sha == \"$base\" and .head_repository_id == .repository_id) | .id" | sed -n 1p)
            manifest=$(git ls-tree "$base" -- "$SUITE"/suite.{yaml,yml,json})
            if [ -n "$stored" ]; then
              printf 'base=%s\nbase_run=%s\n' "$base" "$stored" >> "$GITHUB_OUTPUT"
            elif [ -n "$manifest" ]; then
              echo "No run of $base is stored, so that commit is run too."
              commits="[\"$GITHUB_SHA\", \"$base\"]"
              printf 'base=%s\nbase_run=%s\n' "$base" "$GITHUB_RUN_ID" >> "$GITHUB_OUTPUT"
            fi
          fi
          echo "commits=$commits" >> "$GITHUB_OUTPUT"

  # Only this job runs your code and holds your keys, and it can write nothing to the repository.
  eval:
    needs: plan
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        commit: ${{ fromJSON(needs.plan.outputs.commits) }}
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ matrix.commit }}
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ env.PYTHON_VERSION }}
      - name: Install the agent and thinkingbox
        run: |
          python -m pip install "$THINKINGBOX"
          if [ -f requirements.txt ]; then
            python -m pip install -r requirements.txt
          elif grep -qs '^\[project\]' pyproject.toml; then
            python -m pip install .
          fi
      # If the suite names a server's URL, start that server and its database here.
      - name: Run the agent
        env:
          NAME: ${{ matrix.commit == github.sha && (github.head_ref || github.ref_name) || github.base_ref }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          options=(--agent agent.py:agent -k 5)
          thinkingbox eval "${options[@]}" --suite "./$SUITE" --name "${NAME:0:200}" -o "$RUNNER_TEMP/run"
          thinkingbox report "$RUNNER_TEMP/run" --markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        with:
          name: thinkingbox-${{ matrix.commit }}
          path: ${{ runner.temp }}/run
          if-no-files-found: error
          overwrite: true

  gate:
    needs: [plan, eval]
    # GitHub counts a skipped check as passed, so this job runs even if the others failed.
    if: always() && github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      actions: read
      contents: read
      pull-requests: write
    env:
      BASE: ${{ needs.plan.outputs.base }}
      PULL_REQUEST: ${{ github.event.pull_request.number }}
      FROM_FORK: ${{ github.event.pull_request.head.repo.full_name != github.repository }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ env.PYTHON_VERSION }}
      - name: Install thinkingbox
        run: python -m pip install "$THINKINGBOX"
      - uses: actions/download-artifact@v8
        with:
          pattern: thinkingbox-${{ github.sha }}
          merge-multiple: true
          path: ${{ runner.temp }}/pull-request
      - uses: actions/download-artifact@v8
        if: needs.plan.outputs.base != ''
        with:
          pattern: thinkingbox-${{ needs.plan.outputs.base }}
          merge-multiple: true
          path: ${{ runner.temp }}/baseline
          run-id: ${{ needs.plan.outputs.base_run }}
          github-token: ${{ github.token }}
      - name: Compare the runs
        id: compare
        working-directory: ${{ runner.temp }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          # The labels are read now, so that adding one needs only this job to be run again.
          accepted=$(gh api --paginate "repos/$GITHUB_REPOSITORY/issues/$PULL_REQUEST/labels" \
            --jq '.[] | select(.name == "accept-task-changes") | .name')
          status=0
          {
            printf '<!-- thinkingbox -->\n### thinkingbox\n\n'
            if [ ! -f pull-request/run.sqlite ]; then
              status=3
              echo "The run of this pull request did not finish, so nothing was tested. The log of the job eval says why."
              if [ "$FROM_FORK" = true ]; then
                echo "A fork gets no secrets. To test it, a maintainer can push it to a branch of this repository."
              fi
            elif [ -z "$BASE" ]; then
              printf 'The base branch does not have this suite yet, so there is nothing to compare with.\n\n'
              thinkingbox report pull-request --markdown
            elif [ ! -f baseline/run.sqlite ]; then
              status=2
              echo "The base commit could not be run, so there is no baseline. The log of the job eval says why."
            else
              thinkingbox compare baseline pull-request --markdown --fail-on-task-regression --fail-on-regression \
                ${accepted:+--accept-task-changes} > comparison.md || status=$?
              cat comparison.md
            fi
            if [ "$status" = 2 ] && [ -n "$accepted" ]; then
              status=0
              printf '\nThe runs could not be compared, and the label accept-task-changes accepts that.\n'
            elif [ "$status" = 2 ] || grep -qs 'accept it with' comparison.md; then
              printf '\nTo accept changed tasks, or runs that cannot be compared, add the label accept-task-changes'
              printf ' and run the job gate again. The label never accepts a regression that the comparison found.\n'
            fi
            printf '\n[Logs and runs](%s)\n' "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
          } > summary.md
          cat summary.md >> "$GITHUB_STEP_SUMMARY"
          echo "status=$status" >> "$GITHUB_OUTPUT"
      # A fork's token cannot write, and a cancelled run has been replaced by a newer one.
      - name: Post the summary
        if: env.FROM_FORK != 'true' && needs.eval.result != 'cancelled'
        continue-on-error: true
        working-directory: ${{ runner.temp }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          issues="repos/$GITHUB_REPOSITORY/issues"
          comment=$(gh api --paginate "$issues/$PULL_REQUEST/comments" --jq '
            .[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- thinkingbox -->"))) | .id
          ' | sed -n 1p)
          if [ -n "$comment" ]; then
            gh api --silent --method PATCH "$issues/comments/$comment" --field body=@summary.md
          else
            gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field body=@summary.md
          fi
      - name: Fail if the gate did
        env:
          STATUS: ${{ steps.compare.outputs.status }}
        run: |
          if [ "$STATUS" != 0 ]; then
            echo "::error::The gate failed. The summary of this run says why."
            exit 1
          fi
