"""Who may reach each address, by its name or else its view's. `test_access.py` fails for any that is not here."""

ANYONE, SIGNED_IN, VIEWER, CURATOR, ADMIN, SITE_ADMIN = range(6)

# These check a secret in the address instead of a user.
BY_SECRET = "password_set invitation reconcile service suggest propose entity"

TO_REACH = {
    ANYONE: f"login logout health {BY_SECRET}",
    SIGNED_IN: "home account graph_list token_list api_docs api_schema",
    VIEWER: """
        overview run_list run_detail run_voting evaluation evaluate_again audit_list audit_detail
        review review_case review_search review_picture review_round case_list link_list export_list export_detail
        graph_detail version_detail entity_list entity_detail comparison_detail
    """,
    CURATOR: "review_decide review_undo bulk_decide bulk_undo audit_judge audit_accept",
    ADMIN: """
        alignment_settings alignment_delete alignment_versions alignment_compare alignment_move
        member_list member_change invitation_new invitation_withdraw
        run_new run_cancel run_delete voting_start voting_resume voting_more voting_estimate votes_download
        link_import link_import_undo export_new export_since export_download
        version_upload version_read_again version_delete
    """,
    SITE_ADMIN: """
        user_list user_reset user_change job_list job_cancel job_retry alignment_new
        graph_upload graph_preview graph_rename graph_delete reconciliation reconciliation_revoke
        voter_list voter_new voter_edit voter_test voter_delete
    """,
}

# Where anything but a GET needs more than reaching the address does.
TO_CHANGE = {
    CURATOR: "audit_list",
}


# The API's endpoints, each a method and a route, by their functions' names.
TO_CALL = {
    SIGNED_IN: "get_me list_alignments list_graphs",
    VIEWER: """
        get_graph get_version list_entities list_triples list_changes get_alignment get_standing
        list_runs get_run get_voting evaluate_run get_evaluation
        list_cases get_case list_decisions list_audits get_audit
        list_imports list_exports get_export
    """,
    CURATOR: "decide undo_decision decide_many undo_batch start_audit judge_link accept_audit undo_acceptance",
    ADMIN: """
        upload_version delete_version read_again change_alignment delete_alignment compare_version move_to_version
        list_members set_member remove_member list_invitations invite withdraw_invitation
        start_run delete_run cancel_run list_voters add_voting resume_voting vote_more download_votes
        create_import take_back_import create_export download_export export_changes
    """,
    SITE_ADMIN: """
        upload_graph rename_graph delete_graph create_alignment
        list_reconciliation open_reconciliation revoke_reconciliation
        list_users add_user change_user make_password_link get_workers list_jobs cancel_job retry_job
        list_site_voters add_voter get_voter change_voter delete_voter try_voter
    """,
}


def by_name(rules, prefix=""):
    return {prefix + name: least for least, names in rules.items() for name in names.split()}
